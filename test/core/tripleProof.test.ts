import fc from 'fast-check';
import { ensureTask, moveTask, readTask } from '../../src/board/tasks/tasks.js';
import { openSqliteBoard } from '../../src/board/database/sqlite.js';
import { mayMove } from '../../src/core/cycle/lifecycle.js';
import { covers, issueProof } from '../../src/core/sweep/tripleProof.js';
import { scratch } from '../support/scratch.js';

const holding = (seen) => {
  const probe = { verdict: 'holds', evidence: '', seen };
  return { session: probe, worktree: probe, activity: probe };
};

test('a triple proof is issued only when three proofs hold on the very version of the very task', () => {
  const often = (usual, ...others) =>
    fc.oneof({ weight: 5, arbitrary: fc.constant(usual) }, fc.constantFrom(...others));
  const task = { goal: 'a', version: 1 };
  const probe = fc.record({
    verdict: often('holds', 'fails', 'unknown'),
    seen: often(task, undefined, { goal: 'b', version: 1 }, { goal: 'a', version: 2 }),
  });
  const property = fc.property(fc.record({ session: probe, worktree: probe, activity: probe }), (probes) => {
    const sound = Object.values(probes).every(({ verdict, seen }) => verdict === 'holds' && seen === task);
    return (issueProof(task, probes) !== undefined) === sound;
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a task moves backward only with the proof that was issued for it', async () => {
  const board = await openSqliteBoard(`${scratch()}/board.db`);
  const task = await moveTask(board, await ensureTask(board, 'a'), 'in-progress', 'cycle');
  const proof = issueProof(task, holding(task));
  const stale = { ...task, version: task.version - 1 };
  for (const forged of ['proven-sweep', { ...proof }, Object.create(proof), issueProof(stale, holding(stale))]) {
    await expect(moveTask(board, task, 'todo', forged)).rejects.toThrow(/without its triple proof/);
  }
  await expect(moveTask(board, task, 'todo', 'sweep')).rejects.toThrow(/may not move/);
  expect(covers(proof, { ...task, goal: 'b' })).toBe(false);
  expect(await moveTask(board, task, 'todo', proof)).toMatchObject({ state: 'todo' });

  await moveTask(board, await readTask(board, 'a'), 'in-progress', 'cycle');
  expect(await moveTask(board, task, 'todo', proof)).toBeUndefined();
  await board.destroy();
});

test('with no proof, the lifecycle lets a sweep do nothing but return a task to review', () => {
  const states = ['todo', 'in-progress', 'in-review', 'done', 'paused', 'failed'];
  const moves = states.flatMap((from) =>
    states.filter((to) => mayMove(from, to, 'sweep')).map((to) => `${from} ${to}`),
  );
  expect(moves).toEqual(['paused in-review', 'failed in-review']);
});
