import { join } from 'node:path';
import { parseHeader } from '../core/leanText/header.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { Once } from '../tools/once.js';
import { ownSource, readSource } from './sources.js';
import { writtenTheorems } from './theorems.js';

/** A theorem as the source of an imported module states it. */
export interface Known {
  name: string;
  /** What follows its name, which may run on into a short proof. */
  statement: string;
}

export interface Module {
  /** For one of the project's own modules: where it is, from the project's root, and its text. */
  own?: { path: string; text: string };
  imports: string[][];
  theorems: Known[];
}

/** Reads the sources of what a file imports, nearest first. A module whose source is not at hand is left out. */
export type Library = (file: LeanFile) => Promise<Module[]>;

/** A statement ends at a `:=` that ends its line, or before a line that is not indented or starts with `|`. */
const STATEMENT = /^(?:.|\n(?= +[^\s|])){0,600}?(?=:=(?: by)? *(?:\n|$)|\n(?! +[^\s|])|$)/;

/** The theorems that importers can use. */
export function theoremsIn(text: string): Known[] {
  const theorems = writtenTheorems(text).flatMap(({ name, rest, importable }) => {
    const statement = importable ? STATEMENT.exec(rest)?.[0].trim() : undefined;
    // A name after `$` stands in a macro's quotation.
    return statement === undefined || /\$\w/.test(statement) ? [] : { name, statement };
  });
  // Copied, so that the slices do not keep the whole source alive.
  return structuredClone(theorems);
}

function parse(text: string): Module {
  return { imports: structuredClone(parseHeader(text).imports.map(({ name }) => name)), theorems: theoremsIn(text) };
}

export function openLibrary(): Library {
  const outside = new Once<Module | undefined>();
  return async (file) => {
    const folders = [join(file.toolchain.prefix, 'src', 'lean'), ...(file.sourceDirs?.dependencies ?? [])];
    const load = async (name: string[]): Promise<Module | undefined> => {
      const own = await ownSource(file, name);
      if (own) return { ...parse(own.text), own };
      return outside.get(JSON.stringify([folders, name]), async () => {
        const text = await readSource(folders, name);
        return text === undefined ? undefined : parse(text);
      });
    };
    const header = parseHeader(file.text);
    const first = [...header.imports.map(({ name }) => name), ...(header.prelude ? [] : [['Init']])];
    const queue = new Map(first.map((name) => [name.join('.'), name]));
    const modules: Module[] = [];
    for (const name of queue.values()) {
      // The compiler's own modules are large, and hold no mathematics.
      const module = name[0] === 'Lean' || name[0] === 'Lake' ? undefined : await load(name);
      if (module) modules.push(module);
      for (const next of module?.imports ?? []) queue.set(next.join('.'), next);
    }
    return modules;
  };
}
