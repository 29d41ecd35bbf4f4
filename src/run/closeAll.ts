/** Calls each closer once, newest first. One that fails does not keep the rest open. */
export async function closeAll(closers: (() => unknown)[]): Promise<void> {
  for (const closer of closers.splice(0).reverse())
    await Promise.resolve()
      .then(closer)
      .catch(() => undefined);
}
