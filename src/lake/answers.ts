import { join } from 'node:path';
import pLimit from 'p-limit';
import writeFileAtomic from 'write-file-atomic';
import { readIfThere } from '../tools/files.js';

/** Lake's last answer to one question, kept for later commands. */
export class SavedAnswer<T> {
  private readonly path: string;
  private readonly alone = pLimit(1);
  private last: { key: string; answer: T } | undefined;

  constructor(stateDir: string, question: string) {
    this.path = join(stateDir, 'lake', `${question}.json`);
  }

  /** Asks again if the key has changed or the answer is not enough. `ask` gets the last answer under this key. */
  get(key: string, isEnough: (answer: T) => boolean, ask: (last?: T) => Promise<T>): Promise<T> {
    return this.alone(async () => {
      if (this.last?.key !== key) this.last = JSON.parse((await readIfThere(this.path)) ?? '{}') as typeof this.last;
      const last = this.last?.key === key ? this.last.answer : undefined;
      if (last && isEnough(last)) return last;
      this.last = { key, answer: await ask(last) };
      await writeFileAtomic(this.path, JSON.stringify(this.last));
      return this.last.answer;
    });
  }
}
