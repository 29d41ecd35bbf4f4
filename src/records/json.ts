import type { ZodType } from 'zod';
import type { Draft, Tree } from '../git/tree.js';

/** Nothing when the text is absent, is not JSON or has another shape. */
export function parseJson<T>(schema: ZodType<T>, text: string | undefined): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

export function renderJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export async function readJson<T>(tree: Pick<Tree, 'read'>, path: string): Promise<T | undefined> {
  const text = await tree.read(path);
  return text === undefined ? undefined : (JSON.parse(text) as T);
}

export function writeJson(draft: Draft, path: string, value: unknown): void {
  draft.write(path, `${JSON.stringify(value)}\n`);
}
