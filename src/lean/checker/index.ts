import { headerKey } from '../../core/leanText/header.js';
import type { LeanFile } from '../../core/goal/workpiece.js';
import type { Tools } from '../../tools/tools.js';
import { settingKey } from '../launch.js';
import { Pool } from '../pool.js';
import { reportDelayFor } from './document.js';
import { CheckerSlot, type Session } from './slot.js';
import type { Limits } from './worker.js';

export type { Check, Session } from './slot.js';

/** Fast and untrusted: it guides a search, and only the gate judges what the search finds. */
export interface Checker {
  /** Lends a process that holds the file up to the offset `upTo`, which lies between two commands. */
  use<T>(file: LeanFile, upTo: number, work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T>;
  close(): Promise<void>;
}

export function openChecker({ tools, jobs, limits }: { tools: Tools; jobs: number; limits?: Limits }): Checker {
  const pool = new Pool<CheckerSlot>(jobs);
  return {
    use: (file, upTo, work, signal) =>
      pool.use(
        settingKey(file) + headerKey(file.text) + reportDelayFor(file.text),
        async () => new CheckerSlot(tools, limits),
        (seat) => work(seat.session(file, upTo, signal)),
        (seat) => seat.path === file.path,
      ),
    close: () => pool.close(),
  };
}
