import { messageOf } from '../core/errors.js';

/** Calls each closer once, newest first. One that fails is reported, and does not keep the rest open. */
export async function closeAll(closers: (() => unknown)[], report: (line: string) => void): Promise<void> {
  for (const closer of closers.splice(0).reverse())
    await Promise.resolve()
      .then(closer)
      .catch((error: unknown) => report(`Shutting down did not go cleanly: ${messageOf(error)}`));
}
