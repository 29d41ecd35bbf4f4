import { InfrastructureError, UsageError } from '../../core/errors.js';
import { headerKey } from '../../core/leanText/header.js';
import type { LeanFile, Toolchain } from '../../core/goal/workpiece.js';
import type { Tools } from '../../tools/tools.js';
import { Once } from '../../tools/once.js';
import { compiled } from '../build.js';
import { messagesOf, PLUGIN, type Message } from './plugin.js';
import { settingKey } from '../launch.js';
import { Pool } from '../pool.js';
import { AUDIT } from '../gate/build.js';
import { CheckerSlot, type Session } from './slot.js';
import type { Limits } from './worker.js';

export type { Check, Session } from './slot.js';

/** Fast and untrusted: it guides a search, and only the gate judges what the search finds. */
export interface Checker {
  /** Lends a process that holds the file up to the offset `upTo`, which lies between two commands. */
  use<T>(file: LeanFile, upTo: number, work: (session: Session) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** The messages on a whole file, from a process of its own, which is stopped after `ms`. */
  messages(file: LeanFile, ms: number, signal?: AbortSignal): AsyncIterable<Message>;
  /** The path of the plugin that every process loads. */
  plugin(toolchain: Toolchain): Promise<string>;
  /** Ends the processes that hold this file's imports, which have changed since it was prepared. */
  retire(file: LeanFile): Promise<void>;
  /** Fires when it is closed, which also ends the processes of `messages`. */
  closed: AbortSignal;
  close(): Promise<void>;
}

interface Options {
  tools: Tools;
  jobs: number;
  limits?: Limits;
  report?: (line: string) => void;
}

export function openChecker({ tools, jobs, limits, report }: Options): Checker {
  const programs = new Once<string>();
  const plugins = new Once<string>();
  const plugin = (toolchain: Toolchain): Promise<string> =>
    plugins.get(toolchain.prefix, async () => {
      // Lean would take what follows it for the name of the plugin's initializer.
      if (tools.cache.includes('='))
        throw new UsageError(
          `Lean cannot load a plugin from ${tools.cache}. Set UNSORRY_CACHE to a path with no "=" in it.`,
        );
      return compiled(tools, toolchain, PLUGIN, report);
    });
  const withPlugin = async (file: LeanFile): Promise<LeanFile> => ({
    ...file,
    plugins: [...file.plugins, await plugin(file.toolchain)],
  });
  const pool = new Pool<CheckerSlot>(jobs);
  const closing = new AbortController();
  return {
    async use(file, upTo, work, signal) {
      const { toolchain } = file;
      const [program, loaded] = await Promise.all([
        programs.get(toolchain.prefix, () => compiled(tools, toolchain, AUDIT, report)),
        withPlugin(file),
      ]);
      return pool.use(
        settingKey(file) + headerKey(file.text),
        async () => new CheckerSlot(tools, program, limits),
        (slot) => work(slot.session(loaded, upTo, signal)),
        (slot) => slot.path === file.path,
      );
    },
    async *messages(file, ms, signal = closing.signal) {
      yield* messagesOf(tools, await withPlugin(file), ms, AbortSignal.any([signal, closing.signal]));
    },
    plugin,
    retire: (file) => pool.retire(settingKey(file)),
    closed: closing.signal,
    close() {
      closing.abort(new InfrastructureError('The checker is closed.'));
      return pool.close();
    },
  };
}
