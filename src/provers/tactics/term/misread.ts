/**
 * Nothing if the work trips over a term. A project's own notation can give a familiar symbol an unfamiliar shape, and
 * that must cost one idea, not the whole search.
 */
export async function unlessMisread<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof TypeError || error instanceof RangeError) return undefined;
    throw error;
  }
}
