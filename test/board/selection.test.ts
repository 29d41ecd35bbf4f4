import fc from 'fast-check';
import { candidates, idleReason, markHandled, poolSize } from '../../src/board/goals/selection.js';
import { goalViews, provedDeclarations, countGoals } from '../../src/board/goals/overview.js';
import { endSession, enterSession } from '../../src/board/tasks/session.js';
import { ensureTask, moveTask } from '../../src/board/tasks/tasks.js';
import { goalsCalled } from '../../src/run/names.js';
import { commitFacts, eachBoard, goalFact, provedFact, splitFacts } from '../support/boards.js';

const ALL = { scope: '' };
const bytes = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

const queues = fc.uniqueArray(fc.stringMatching(/^[ab0][ab0-]{0,3}$/), { minLength: 1, maxLength: 25 }).chain((ids) =>
  fc.tuple(
    ...ids.map((id) =>
      fc.record({
        id: fc.constant(id),
        affinity: fc.constantFrom(-20, -10, -6, -5, -4, 0, 0, 1),
        status: fc.constantFrom('open', 'open', 'open', 'blocked', 'flagged', 'archived', 'proved'),
        phase: fc.constantFrom('prove', 'prove', 'prove', 'translate'),
        deps: fc.subarray(ids, { maxLength: Math.min(3, ids.length) }),
        indexed: fc.constantFrom(false, false, true),
      }),
    ),
  ),
);

eachBoard((newBoard) => {
  test('the two pools partition the claimable goals, each in its order, however one commit follows another', async () => {
    const board = await newBoard();
    let before = {};
    const property = fc.asyncProperty(queues, async (goals) => {
      const facts = Object.assign(
        {},
        ...goals.map(({ id, indexed, ...fields }) => ({ ...goalFact(id, fields), ...(indexed && provedFact(id)) })),
      );
      await commitFacts(board, {
        ...Object.fromEntries(Object.keys(before).map((path) => [path, undefined])),
        ...facts,
      });
      before = facts;

      const proved = new Set(goals.filter((goal) => goal.indexed || goal.status === 'archived').map((goal) => goal.id));
      const gap = (goal) => goal.deps.filter((dep) => !proved.has(dep)).length;
      const claimable = goals.filter((goal) => goal.phase === 'prove' && goal.status === 'open' && !goal.indexed);
      const viable = claimable.filter((goal) => goal.affinity >= -5);
      const parked = claimable.filter((goal) => goal.affinity < -5);
      viable.sort((a, b) => b.affinity - a.affinity || gap(a) - gap(b) || bytes(a.id, b.id));
      parked.sort((a, b) => b.affinity - a.affinity || bytes(a.id, b.id));
      expect(await candidates(board, 'viable', ALL)).toEqual(viable.map((goal) => goal.id));
      expect(await candidates(board, 'parked', ALL)).toEqual(parked.map((goal) => goal.id));
      expect(await poolSize(board, 'parked', ALL)).toBe(parked.length);
    });
    await fc.assert(property, { seed: 4, numRuns: 40 });
  });

  test('a claimed goal is in neither pool', async () => {
    const board = await newBoard();
    await commitFacts(board, { ...goalFact('a'), ...goalFact('b') });
    await moveTask(board, await ensureTask(board, 'a'), 'in-progress', 'cycle');
    expect(await candidates(board, 'viable', { ...ALL, withHandled: true })).toEqual(['b']);
  });

  test('a handled goal waits for the next session, and a session that was cut short is resumed', async () => {
    const board = await newBoard();
    await commitFacts(board, goalFact('a'));
    const first = await enterSession(board, 24, 'tactics');
    await markHandled(board, 'a', true);
    await commitFacts(board, goalFact('a', { affinity: -10 }));
    expect(await enterSession(board, 24, 'tactics')).toEqual(first);
    expect(await candidates(board, 'parked', ALL)).toEqual([]);
    await endSession(board, first);
    expect((await enterSession(board, 24, 'tactics')).id).not.toBe(first.id);
    expect(await candidates(board, 'parked', ALL)).toEqual(['a']);
  });

  test('a goal that is in flight when a session begins has had its turn in it', async () => {
    const board = await newBoard();
    await commitFacts(board, { ...goalFact('a'), ...goalFact('b', { affinity: -10 }) });
    await enterSession(board, 24, 'tactics');
    const claimed = await moveTask(board, await ensureTask(board, 'a'), 'in-progress', 'cycle');
    for (const goal of ['a', 'b']) await markHandled(board, goal, true);
    expect(await idleReason(board, '')).toBe('Idle: 1 viable goal in flight.');
    await enterSession(board, 24, 'openai');
    await moveTask(board, claimed, 'todo', 'cycle');
    expect([await candidates(board, 'viable', ALL), await candidates(board, 'parked', ALL)]).toEqual([[], ['b']]);
    expect(await idleReason(board, '')).toBe('Idle: nothing left to try.');
  });

  test('a session ends with its hours, or with a change of prover', async () => {
    const board = await newBoard();
    const first = await enterSession(board, 24, 'tactics');
    expect(await enterSession(board, 24)).toEqual(first);
    const second = await enterSession(board, 0);
    expect(second).toMatchObject({ kind: 'tactics', id: expect.not.stringMatching(first.id) });
    expect((await enterSession(board, 24, 'openai')).id).not.toBe(second.id);
  });

  test('naming a goal keeps to it and its sub-lemmas', async () => {
    const board = await newBoard();
    await commitFacts(board, { ...splitFacts('a', ['a-s1', 'a-s2']), ...goalFact('a-sum'), ...goalFact('b') });
    expect(await candidates(board, 'viable', { ...ALL, under: ['a'] })).toEqual(['a-s1', 'a-s2']);
  });

  test('in a project, work follows imports, goes down each file, and keeps to the scope', async () => {
    const board = await newBoard();
    const file = (path, layer, goals) => ({
      [`files/${path}`]: {
        kind: 'file',
        file: path,
        errors: [],
        places: goals.map((goal, index) => ({
          goal,
          declaration: `N.${goal}`,
          line: index + 1,
          position: layer * 1e6 + index,
        })),
      },
      ...Object.assign({}, ...goals.map((goal) => goalFact(goal))),
    });
    const facts = {
      ...file('A/Top.lean', 1, ['t']),
      ...file('A/Base.lean', 0, ['z', 'y']),
      ...file('A2.lean', 0, ['x']),
    };
    await commitFacts(board, { ...facts, ...goalFact('gone') }, { needsPlace: true });
    expect(await candidates(board, 'viable', ALL)).toEqual(['z', 'y', 'x', 't']);
    expect(await candidates(board, 'viable', { scope: 'A' })).toEqual(['z', 'y', 't']);
    expect(await candidates(board, 'viable', { scope: 'A2.lean' })).toEqual(['x']);
    expect((await goalViews(board, 'A')).map((goal) => goal.id)).toEqual(['z', 'y', 't']);
    expect(goalsCalled(await goalViews(board, ''), 'N.y')).toEqual(['y']);
    expect(await countGoals(board, '')).toMatchObject({ outcomes: { open: 4 }, waiting: 4 });

    await commitFacts(board, splitFacts('z', ['z-s1', 'z-s2']), { needsPlace: true });
    expect(await candidates(board, 'viable', { scope: 'A/Base.lean' })).toEqual(['z-s1', 'z-s2', 'y']);
    await commitFacts(board, file('A/Base.lean', 0, ['y']), { needsPlace: true });
    expect(await candidates(board, 'viable', { scope: 'A/Base.lean' })).toEqual(['y']);

    await commitFacts(board, { ...provedFact('x'), ...provedFact('y') }, { needsPlace: true });
    const paths = Object.keys({ ...file('A/Base.lean', 0, []), ...file('A/Top.lean', 1, []) });
    expect(await provedDeclarations(board, paths)).toEqual(new Set(['N.y']));
  });
});
