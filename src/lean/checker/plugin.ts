import { createInterface } from 'node:readline';
import type { LeanFile } from '../../core/goal/workpiece.js';
import { killTree, tether } from '../../tools/tether.js';
import { setAwakeTimeout } from '../../tools/timers.js';
import type { Tools } from '../../tools/tools.js';
import type { LeanProgram } from '../build.js';
import { leanCommand, leanFlags } from '../launch.js';

/** Gives the tactic search goals and theorems as data. Lean finds its initializer by the file's name. */
export const PLUGIN: LeanProgram = {
  folder: 'plugin',
  title: "the tactic search's plugin",
  modules: {
    Terms: [],
    Features: [],
    Queries: ['Terms'],
    Chain: ['Queries'],
    Restated: ['Features'],
    Lookup: ['Queries', 'Features'],
    Sites: ['Terms', 'Features'],
    Unsorry: ['Chain', 'Lookup', 'Restated', 'Sites'],
  },
  output: 'Unsorry.so',
  // Lean's own symbols are those of the process that loads it.
  linkFlags: () => ['-shared', ...(process.platform === 'darwin' ? ['-Wl,-undefined,dynamic_lookup'] : [])],
};

export interface Message {
  severity: string;
  data: string;
}

/** Elaborates a whole file in a process of its own, and gives each message as it comes. `signal` ends it, with an error. */
export async function* messagesOf(
  tools: Tools,
  file: LeanFile,
  ms: number,
  signal: AbortSignal,
): AsyncGenerator<Message> {
  const flags = [...leanFlags(file), '-Dweak.Elab.async=false', '--json', '--stdin'];
  const command = await leanCommand(tools, file, `${file.toolchain.prefix}/bin/lean`, flags);
  const child = tether(command, { buffer: false, input: file.text, signal });
  child.stderr.resume();
  const deadline = setAwakeTimeout(() => killTree(child), ms);
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      if (line.startsWith('{')) yield JSON.parse(line) as Message;
    }
    // It exits 1 after an error, which was among the messages.
    if (![0, 1].includes((await child).exitCode ?? -1)) yield { severity: 'error', data: 'Lean was stopped.' };
  } finally {
    clearTimeout(deadline);
    killTree(child);
  }
}
