import fc from 'fast-check';
import * as records from '../../src/records/index.js';
import { validateFolder } from '../../src/records/validate.js';
import { scratch } from '../support/scratch.js';
import { emptyDraft, ENDED, filesOf, result } from './samples.js';

const LEAN = 'theorem t : True := sorry\n';
const sha = records.statementSha(LEAN);

function queueOf(...ids) {
  const draft = emptyDraft();
  for (const id of ids) {
    draft.write(`goals/${id}.lean`, LEAN);
    records.createGoal(draft, { id, src: `goals/${id}.lean`, lean: `goals/${id}.lean`, created: ENDED });
  }
  return draft;
}

const violations = (draft) => validateFolder(scratch(filesOf(draft)));
const proved = (draft) =>
  Object.entries(filesOf(draft))
    .map(([path, text]) => records.readRecordFact(path, text))
    .flatMap((fact) => (fact?.kind === 'proved' ? fact.goal : []));

test('any run gives a valid record, by which it is known to have landed', async () => {
  const text = fc.string({ unit: 'binary', maxLength: 400 });
  const draft = queueOf('g');
  const runs = fc.record({
    agent: text.map((name) => name.slice(0, 50)),
    provider: text,
    model: text,
    lesson: text,
    attempts: fc.nat(3),
  });
  for (const [at, run] of fc.sample(runs, { seed: 2, numRuns: 60 }).entries()) {
    const failed = result('g', undefined, { ...run, id: `cycle-${at}` });
    expect(await records.hasLanded(draft, failed)).toBe(false);
    records.writeRun(draft, failed);
    expect(
      await records.hasLanded(draft, { ...failed, run: { ...failed.run, ended: new Date(0).toISOString() } }),
    ).toBe(true);
  }
  expect(violations(draft)).toEqual([]);
});

test('goals with one sha are each proved, and each can be taken back', async () => {
  const draft = queueOf('a', 'b');
  const before = filesOf(draft);
  for (const id of ['a', 'b', 'b']) await records.markProved(draft, result(id), { sha, name: 't' });
  expect([proved(draft), violations(draft)]).toEqual([['a', 'b'], []]);
  expect(await records.readGoal(draft, 'b')).toMatchObject({ status: 'proved', sha, affinity: 1 });
  await records.unprove(draft, 'a');
  expect([proved(draft), violations(draft)]).toEqual([['b'], []]);
  await records.unprove(draft, 'b');
  expect(filesOf(draft)).toEqual(before);
});

test('a demotion takes 10, stops at a floor, and never raises', async () => {
  const draft = queueOf('g');
  const after = async (floor) => (
    await records.demote(draft, 'g', floor),
    (await records.readGoal(draft, 'g')).affinity
  );
  expect([await after(-5), await after(-5), await after(undefined), await after(-5)]).toEqual([-5, -5, -15, -15]);
});

test('a malformed record is left as it is', async () => {
  const draft = emptyDraft();
  draft.write('goals/g.aisp', '<<<<<<< HEAD');
  await records.demote(draft, 'g');
  await records.markProved(draft, result('g'), { sha, name: 't' });
  expect(filesOf(draft)).toEqual({ 'goals/g.aisp': '<<<<<<< HEAD' });
});

test('later splits number their sub-goals onward, under a suffixed agent', async () => {
  const draft = queueOf('g');
  const split = (count) => ({
    lemmas: Array(count).fill({ name: 't', statement: ': True' }),
    proof: { helpers: [], fills: ['trivial'] },
  });
  for (const count of [8, 2]) {
    await records.reopen(draft, 'g');
    expect((await records.readGoal(draft, 'g')).status).toBe('open');
    await records.decompose(draft, result('g'), split(count), (id) => {
      draft.write(`goals/${id}.lean`, LEAN);
      return { sha, lean: `goals/${id}.lean` };
    });
  }
  expect(await records.readSplits(draft, 'g')).toMatchObject([
    { path: 'decompositions/g.pod-a.aisp', split: split(8) },
    { path: 'decompositions/g.pod-a-2.aisp', subs: ['g-s9', 'g-s10'], split: split(2) },
  ]);
  expect(await records.readGoal(draft, 'g')).toMatchObject({ status: 'blocked', affinity: 0 });
  expect(await records.readGoal(draft, 'g-s10')).toMatchObject({ status: 'open', depth: 1 });
  expect(violations(draft)).toEqual([]);
});
