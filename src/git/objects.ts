import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { InfrastructureError } from '../core/errors.js';
import type { Git } from './git.js';

/** Reads objects through one resident `git cat-file --batch`. Requests are pipelined. */
export interface Objects {
  /** Takes an object's id or a ref, and never a path. Nothing when there is no such object. */
  get(name: string): Promise<{ id: string; content: Buffer } | undefined>;
  close(): Promise<void>;
}

type Found = Awaited<ReturnType<Objects['get']>>;

interface Session {
  child: ChildProcessWithoutNullStreams;
  waiting: Map<number, { resolve(found: Found): void; reject(error: Error): void }>;
  asked: number;
  ended: Promise<void>;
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

export function openObjects(git: Git): Objects {
  let current: Session | undefined;

  function start(): Session {
    const child = git.start(['cat-file', '--batch']);
    const waiting: Session['waiting'] = new Map();
    let answered = 0;
    let errors = '';
    child.stderr.on('data', (chunk) => (errors = `${errors}${chunk}`.slice(-500)));
    child.stdout.on(
      'data',
      replyParser((found) => {
        waiting.get(answered)!.resolve(found);
        waiting.delete(answered++);
      }),
    );
    const ended = new Promise((resolve) => child.once('close', resolve).once('error', resolve)).then(() => {
      if (current?.child === child) current = undefined;
      const error = new InfrastructureError(`git stopped while reading ${git.folder}. ${errors}`.trim());
      waiting.forEach((request) => request.reject(error));
    });
    return { child, waiting, asked: 0, ended };
  }

  return {
    get: (name) =>
      new Promise((resolve, reject) => {
        const session = (current ??= start());
        session.waiting.set(session.asked++, { resolve, reject });
        const { stdin } = session.child;
        if (stdin.writableCorked === 0) {
          stdin.cork();
          process.nextTick(() => stdin.uncork());
        }
        stdin.write(`${name}\n`);
      }),
    async close() {
      const session = current;
      current = undefined;
      session?.child.stdin.end();
      await session?.ended;
    },
  };
}
