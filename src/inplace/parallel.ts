import pLimit from 'p-limit';

/** Works on `jobs` items at a time. After a failure no more are started, and it is thrown once the rest have ended. */
export async function inParallel<T>(
  jobs: number,
  items: readonly T[],
  work: (item: T) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = [];
  const limit = pLimit(jobs);
  const attempt = async (item: T): Promise<void> => {
    if (failures.length === 0) await work(item).catch((error: unknown) => failures.push(error));
  };
  await Promise.all(items.map((item) => limit(attempt, item)));
  if (failures.length > 0) throw failures[0];
}
