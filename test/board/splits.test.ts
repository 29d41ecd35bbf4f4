import { budgetFor, chargeSeconds } from '../../src/board/spending/cpu.js';
import {
  candidates,
  markHandled,
  parentsToReopen,
  parentsUntriedBy,
  readGoalRow,
} from '../../src/board/goals/selection.js';
import { commitFacts, eachBoard, goalFact, provedFact, splitFacts } from '../support/boards.js';

eachBoard((newBoard) => {
  async function splitBoard() {
    const board = await newBoard();
    await commitFacts(board, splitFacts('p', ['p-s1', 'p-s2']));
    return board;
  }

  test.each([
    ['one sub-lemma is proved', provedFact('p-s1'), []],
    ['one has failed once', goalFact('p-s1', { depth: 1, affinity: -10 }), []],
    ['all are proved', { ...provedFact('p-s1'), ...provedFact('p-s2') }, ['p']],
    ['one is refuted', goalFact('p-s2', { depth: 1, status: 'flagged' }), ['p']],
    ['one has failed its recovery', goalFact('p-s2', { depth: 1, affinity: -20 }), ['p']],
  ])('when %s, the parents to reopen are %#', async (_, facts, expected) => {
    const board = await splitBoard();
    await commitFacts(board, facts);
    expect(await parentsToReopen(board)).toEqual(expected);
  });

  test('only the latest split counts', async () => {
    const board = await splitBoard();
    await commitFacts(board, goalFact('p-s2', { depth: 1, status: 'flagged' }));
    await commitFacts(board, splitFacts('p', ['p-s9', 'p-s10'], { agent: 'a-2' }));
    expect(await parentsToReopen(board)).toEqual([]);
  });

  test('a parent that reopens is new work in the same session', async () => {
    const board = await splitBoard();
    for (const goal of ['p', 'p-s1', 'p-s2']) await markHandled(board, goal, true);
    await commitFacts(board, goalFact('p'));
    expect(await candidates(board, 'viable', { scope: '' })).toEqual(['p']);
  });

  test('a prover that has not tried the parent itself may', async () => {
    const board = await splitBoard();
    const run = { kind: 'run', goal: 'p', outcome: 'decomposed', provider: 'tactics', ended: '2027-01-01T00:00:00Z' };
    await commitFacts(board, { 'proof-runs/p.aisp': run });
    expect(await parentsUntriedBy(board, 'tactics', '')).toEqual([]);
    expect(await parentsUntriedBy(board, 'openai', '')).toEqual(['p']);
  });

  test('sub-lemmas divide what is left of the one budget, at any depth', async () => {
    const board = await splitBoard();
    await chargeSeconds(board, 'p', 6);
    expect(await budgetFor(board, await readGoalRow(board, 'p-s1'), 10)).toBe(2);
    await commitFacts(board, splitFacts('p-s1', ['p-s1-s1', 'p-s1-s2'], { depth: 1 }));
    await chargeSeconds(board, 'p-s1-s1', 1);
    expect(await budgetFor(board, await readGoalRow(board, 'p-s2'), 10)).toBe(1);
  });

  test('records that name each other as sub-lemmas are indexed, and do not loop', async () => {
    const board = await newBoard();
    await commitFacts(board, { ...splitFacts('a', ['b']), ...splitFacts('b', ['a']) });
    expect(await readGoalRow(board, 'a')).toMatchObject({ parent: 'b', outcome: 'open' });
  });
});
