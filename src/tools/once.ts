/** Shares one call among all who ask with the same key. A failure is forgotten, so that a retry can succeed. */
export class Once<T> {
  private readonly calls = new Map<string, Promise<T>>();

  get(key: string, call: () => Promise<T>): Promise<T> {
    let result = this.calls.get(key);
    if (!result) {
      result = call();
      this.calls.set(key, result);
      result.catch(() => this.calls.delete(key));
    }
    return result;
  }
}

export function once<T>(call: () => Promise<T>): () => Promise<T> {
  const calls = new Once<T>();
  return () => calls.get('', call);
}
