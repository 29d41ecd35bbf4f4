/** Runs `work` one call at a time. Callers that arrive during a run share the next, so each is served by one that began after it asked. */
export function coalesced<T>(work: () => Promise<T>): () => Promise<T> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  const begin = (): Promise<T> => {
    next = undefined;
    return work();
  };
  return () => (next ??= running = running.then(begin, begin));
}
