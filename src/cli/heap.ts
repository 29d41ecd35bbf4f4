import { setFlagsFromString } from 'node:v8';

/** Left alone, V8 lets a heap grow to four times what is live before it collects, so a long run would seem to leak. */
export function keepHeapLevel(): void {
  setFlagsFromString('--heap-growing-percent=30');
}
