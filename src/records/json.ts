import type { ZodType } from 'zod';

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
