import { constants, copyFileSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { printName } from '../core/leanText/header.js';
import { fileStamp } from '../tools/files.js';
import type { Configuration } from './configuration.js';
import type { Module } from './graph.js';
import { mixed, textHash } from './lakeHash.js';
import { PARTS } from './store.js';

type Input = [caption: string, value: string | Input[]];
const Input: z.ZodType<Input> = z.lazy(() => z.tuple([z.string(), z.union([z.string(), z.array(Input)])]));
const Trace = z.object({ inputs: z.array(Input) });

/** The parts of an import that Lake hashes, by the way that it is imported. */
const IMPORTED_PARTS = {
  importAllArts: ['.olean', '.olean.server', '.olean.private', '.ir.sig', '.ir'],
  'importArts (meta)': ['.olean', '.ir.sig', '.ir'],
  importArts: ['.olean'],
};

function leaves(inputs: Input[]): [string, string][] {
  return inputs.flatMap(([caption, value]) => (typeof value === 'string' ? [[caption, value]] : leaves(value)));
}

const modified = (path: string): number => statSync(path).mtimeMs;

/** Whether a trace was made with the import that is now at this stem. */
function usedImport(inputs: Map<string, string>, name: string[], stem: string): boolean {
  const ways = Object.entries(IMPORTED_PARTS).filter(([way]) => inputs.has(`${printName(name)}:${way}`));
  const hashOf = (part: string): bigint => BigInt(`0x${readFileSync(`${stem}${part}.hash`, 'utf8').trim()}`);
  const now = (parts: string[]): string => mixed(parts.filter((part) => existsSync(stem + part)).map(hashOf));
  return ways.length > 0 && ways.every(([way, parts]) => inputs.get(`${printName(name)}:${way}`) === now(parts));
}

/** The user's own `lake build`, where Lake's traces show that it compiled the same thing as we would. */
export class UserBuild {
  /** By module, the stamp of its trace if that matched. */
  private readonly matched = new WeakMap<Module, string | undefined>();

  constructor(private readonly configuration: Configuration) {}

  /** Copies the module's parts to a stem, and says whether it could. */
  adopt(module: Module, to: string): boolean {
    const from = this.stem(module);
    if (!this.matches(module)) return false;
    try {
      const parts = PARTS.filter((part) => existsSync(from + part));
      for (const part of parts) copyFileSync(from + part, to + part, constants.COPYFILE_FICLONE);
      // Lake writes the trace last, so a part that is newer belongs to a build that is under way or failed.
      const settled = parts.every((part) => modified(from + part) <= modified(`${from}.trace`));
      if (settled && parts.includes('.olean') && this.matches(module)) return true;
    } catch {
      // The user is cleaning or rebuilding.
    }
    for (const part of PARTS) rmSync(to + part, { force: true });
    return false;
  }

  private stem(module: Module): string {
    return join(this.configuration.library, ...module.name);
  }

  private matches(module: Module): boolean {
    const stamp = fileStamp(`${this.stem(module)}.trace`);
    if (!this.matched.has(module)) this.matched.set(module, stamp && this.compare(module) ? stamp : undefined);
    return this.matched.get(module) === stamp;
  }

  private compare(module: Module): boolean {
    const trace = `${this.stem(module)}.trace`;
    const { options, args } = module.target.setting.traced;
    try {
      const inputs = new Map(leaves(Trace.parse(JSON.parse(readFileSync(trace, 'utf8'))).inputs));
      const captions = [...inputs.keys()];
      const flags = Object.entries(options).map(([name, value]) => `-D${name}=${JSON.stringify(value)}`);
      const imports = [
        ...module.imports.own.map((own) => ({ name: own.name, stem: this.stem(own) })),
        ...module.imports.foreign.filter(({ stamp }) => stamp),
      ];
      return (
        captions.some((caption) => caption.startsWith(`Lean ${this.configuration.toolchain.version},`)) &&
        inputs.get(captions.find((caption) => caption.endsWith('.lean')) ?? '') === textHash(module.text) &&
        inputs.has(`Module.leanArgs: #[${args.join(', ')}]`) &&
        captions
          .filter((caption) => caption.startsWith('-D'))
          .sort()
          .join() === flags.sort().join() &&
        module.imports.own.every((own) => this.matches(own)) &&
        // An import that came out the same may still pass on a change below it, which then shows in its trace's age.
        imports.every(
          ({ name, stem }) => usedImport(inputs, name, stem) && modified(`${stem}.trace`) <= modified(trace),
        )
      );
    } catch {
      // A trace in another version's format proves nothing.
      return false;
    }
  }
}
