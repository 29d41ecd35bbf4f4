import { setTimeout as sleep } from 'node:timers/promises';

export class Stalled extends Error {}

/** With no progress for this long, whatever is being waited for is not coming. */
const PATIENCE_MS = 180_000;

export type Probe<T> = () => T | false | Promise<T | false>;

/** Polls until `probe` gives something. The time limit starts again whenever `progress` rises. */
export async function waitFor<T>(what: string, probe: Probe<T>, progress?: () => Promise<number>): Promise<T> {
  for (let [best, since] = [0, Date.now()]; Date.now() - since < PATIENCE_MS; await sleep(200)) {
    const found = await probe();
    if (found) return found;
    const now = (await progress?.()) ?? 0;
    if (now > best) [best, since] = [now, Date.now()];
  }
  throw new Stalled(`No progress in ${PATIENCE_MS / 1000} s of waiting for ${what}.`);
}
