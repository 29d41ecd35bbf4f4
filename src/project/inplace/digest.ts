import { createHash } from 'node:crypto';

/** 128 bits that stand for these values. */
export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
