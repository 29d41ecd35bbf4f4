import { recordEvent } from '../../board/events.js';
import { dropResult, finishResults } from '../../board/results.js';
import type { Result } from '../../core/result.js';
import { commitMessage, reopenParents, writeResult, type Target } from '../landing.js';
import { recheck, standingOf } from './recheck.js';

/** Lands results in one push. Gives those that the branch overtook during it, which must be checked once more. */
export async function pushBatch(target: Target, results: Result[]): Promise<Result[]> {
  const { board, store } = target;
  const sound: Result[] = [];
  for (const result of results) {
    const checked = await recheck(target, result);
    if (checked.kind === 'sound') sound.push(checked.result);
    else if (checked.kind === 'unsound') await dropResult(board, result, checked.reason);
    else await recordEvent(board, 'result:unchecked', result.goal, { reason: checked.reason });
  }
  if (sound.length === 0) return [];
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
