import { BATCH, dropResult, finishResults } from '../board/tasks/results.js';
import type { Result } from '../core/cycle/result.js';
import { commitMessage, landInBatches, reopenParents, writeResult, type Target } from '../layout/landing.js';
import { recheck, standingOf } from './recheck.js';

/** Lands checked results in one push. Gives those that the branch overtook during it. */
async function push(target: Target, sound: Result[]): Promise<Result[]> {
  const { board, store } = target;
  const late = await store.write(commitMessage(sound), async (draft) => {
    const left: Result[] = [];
    for (const result of sound) {
      const standing = await standingOf(draft, result);
      if (standing === 'current') await writeResult(target, draft, result);
      else if (standing !== 'settled') left.push(result);
    }
    return left;
  });
  await reopenParents(target);
  await finishResults(
    board,
    sound.filter((result) => !late.includes(result)),
  );
  return late;
}

export function pushBatch(target: Target, results: Result[]): Promise<void> {
  return landInBatches(target.board, results, BATCH, async (batch) => {
    for (let left = batch; left.length > 0;) {
      const sound: Result[] = [];
      for (const result of left) {
        const checked = await recheck(target, result);
        if (checked.kind === 'sound') sound.push(checked.result);
        else await dropResult(target.board, result, checked.reason);
      }
      left = sound.length > 0 ? await push(target, sound) : [];
    }
  });
}
