import type { Draft, Tree } from '../git/tree.js';

export async function readJson<T>(tree: Tree, path: string): Promise<T | undefined> {
  const text = await tree.read(path);
  return text === undefined ? undefined : (JSON.parse(text) as T);
}

export function writeJson(draft: Draft, path: string, value: unknown): void {
  draft.write(path, `${JSON.stringify(value)}\n`);
}
