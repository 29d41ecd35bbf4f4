import { InfrastructureError } from '../core/errors.js';
import { startGit, type RunningGit } from './run.js';

/** Reads objects through one resident `git cat-file --batch`. Requests are pipelined. */
export interface Objects {
  /** Takes an object's id or a ref, and never a path. Nothing when there is no such object. */
  get(name: string): Promise<{ id: string; content: Buffer } | undefined>;
  close(): Promise<void>;
}

type Found = Awaited<ReturnType<Objects['get']>>;

interface Reader extends RunningGit {
  /** The requests that await their answers, which come in the same order. */
  waiting: { resolve(found: Found): void; reject(error: unknown): void }[];
}

/** Calls `answer` for each whole reply. Chunks are joined once a reply, so a large object costs its size. */
function replyParser(answer: (found: Found) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = 1;
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let data = Buffer.concat(chunks);
    for (;;) {
      const start = data.indexOf('\n') + 1;
      const [id, , size] = data.toString('latin1', 0, start).split(' ');
      needed = start === 0 ? data.length + 1 : size ? start + Number(size) + 1 : start;
      if (data.length < needed) break;
      answer(size ? { id: id!, content: data.subarray(start, needed - 1) } : undefined);
      data = data.subarray(needed);
    }
    [chunks, held] = [[data], data.length];
  };
}

export function openObjects(gitDir: string): Objects {
  let current: Reader | undefined;

  function start(): Reader {
    const { child, ended } = startGit(['cat-file', '--batch'], { gitDir });
    const waiting: Reader['waiting'] = [];
    const onOutput = replyParser((found) => waiting.shift()!.resolve(found));
    child.stdout.on('data', onOutput);
    const fail = (error: unknown): void => {
      if (current?.child === child) current = undefined;
      for (const request of waiting) request.reject(error);
    };
    const stopped = (): void => fail(new InfrastructureError(`git stopped while reading ${gitDir}.`));
    return { child, waiting, ended: ended.then(stopped, fail) };
  }

  return {
    get: (name) =>
      new Promise((resolve, reject) => {
        const { child, waiting } = (current ??= start());
        waiting.push({ resolve, reject });
        // Requests that are made in one tick go in one write.
        if (child.stdin.writableCorked === 0) {
          child.stdin.cork();
          process.nextTick(() => child.stdin.uncork());
        }
        child.stdin.write(`${name}\n`);
      }),
    async close() {
      const reader = current;
      current = undefined;
      reader?.child.stdin.end();
      await reader?.ended;
    },
  };
}
