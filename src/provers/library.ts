import { readFile, realpath } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { ignoring } from '../core/errors.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { parseHeader } from '../core/leanText/header.js';
import { NAME, withoutComments } from '../core/leanText/lexer.js';
import { normalise } from '../core/leanText/source.js';
import { isWithin } from '../tools/files.js';
import { Once } from '../tools/once.js';

/** A theorem as the source of an imported module states it. */
export interface Theorem {
  /** With its namespaces. */
  name: string;
  /** What follows its name, which may run on into a short proof. */
  statement: string;
}

export interface Module {
  /** For one of the project's own modules: where it is, from the project's root, and its text. */
  own?: { path: string; text: string };
  imports: string[][];
  theorems: Theorem[];
}

/** Reads the sources of what a file imports, nearest first, for prompts. A module with no source is left out. */
export type Library = (file: LeanFile) => Promise<Module[]>;

const NOT_THERE = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ENAMETOOLONG', 'EACCES'];
/** Captures a command's attributes and modifiers, its keyword and its name. */
const COMMAND_START = new RegExp(
  String.raw`^ *((?:@\[.*\]\s*)?(?:(?:private|protected|public|noncomputable|nonrec|meta) +)*)` +
    String.raw`(theorem|lemma|namespace|section|mutual|end|def|instance|example|abbrev)\b *(${NAME})?`,
  'gmu',
);
/** A statement ends at a `:=` that ends its line, or before a line that is not indented or starts with `|`. */
const STATEMENT = /^(?:.|\n(?= +[^\s|])){0,600}?(?=:=(?: by)? *(?:\n|$)|\n(?! +[^\s|])|$)/;

/** The theorems that an importer can use with no warning. `commandsOf` would be too slow on a whole library. */
export function theoremsIn(source: string): Theorem[] {
  const isModule = parseHeader(source).module;
  const text = withoutComments(source);
  const starts = [...text.matchAll(COMMAND_START)];
  const scopes: { name: string; isPublic: boolean }[] = [];
  return starts.flatMap(({ 0: head, 1: before = '', 2: keyword, 3: name = '', index }, at) => {
    const isPublic = !isModule || /\bpublic /.test(before) || (scopes.at(-1)?.isPublic ?? false);
    const parts = name.split('.');
    if (keyword === 'end') scopes.splice(-parts.length);
    else if (keyword === 'namespace') scopes.push(...parts.map((part) => ({ name: part, isPublic })));
    else if (keyword === 'section' || keyword === 'mutual') scopes.push(...parts.map(() => ({ name: '', isPublic })));
    if (keyword !== 'theorem' && keyword !== 'lemma') return [];
    if (!name || !isPublic || /\b(?:private|deprecated)\b/.test(before)) return [];
    const rest = text.slice(index + head.length, starts[at + 1]?.index).replace(/^\.(?=\{)/, '');
    const statement = STATEMENT.exec(rest)?.[0].trim();
    // A name after `$` stands in a macro's quotation.
    if (statement === undefined || /\$\w/.test(statement)) return [];
    const fullName = [...scopes.flatMap((scope) => scope.name || []), name].join('.').replace(/^.*_root_\./, '');
    return { name: fullName, statement };
  });
}

/** The module's source in the first of these folders that has it. */
async function readModule(root: string, folders: string[], name: string[]): Promise<Module['own']> {
  // Between `«»` a component can be anything, and it becomes part of a path.
  if (name.some((part) => /[/\\\0]|^\.*$/.test(part))) return undefined;
  for (const path of folders.map((folder) => `${posix.join(folder, ...name)}.lean`)) {
    const text = await readFile(join(root, path), 'utf8').catch(ignoring(...NOT_THERE));
    if (text !== undefined) return { path, text: normalise(text) };
  }
  return undefined;
}

/** The source of one of the project's own modules. */
export async function readOwnModule({ root, ownRoots, sourceDirs }: LeanFile, name: string[]): Promise<Module['own']> {
  const own = ownRoots.includes(name[0]!) ? await readModule(root, sourceDirs?.own ?? [''], name) : undefined;
  // An agent is given this text, so a link in a stranger's repository must not lead to the user's other files.
  return own && isWithin(await realpath(root), await realpath(join(root, own.path))) ? own : undefined;
}

/** The result is a copy, so that its slices do not keep the whole source alive. */
function parse(text: string): Module {
  return structuredClone({ imports: parseHeader(text).imports.map(({ name }) => name), theorems: theoremsIn(text) });
}

export function openLibrary(): Library {
  /** The project's own modules change, so only others are remembered. */
  const dependencyModules = new Once<Module | undefined>();

  async function load(file: LeanFile, name: string[]): Promise<Module | undefined> {
    const { toolchain, sourceDirs } = file;
    const own = await readOwnModule(file, name);
    if (own) return { ...parse(own.text), own };
    const folders = [join(toolchain.prefix, 'src', 'lean'), ...(sourceDirs?.dependencies ?? [])];
    return dependencyModules.get(JSON.stringify([folders, name]), async () => {
      const source = await readModule('/', folders, name);
      return source && parse(source.text);
    });
  }

  return async (file) => {
    const header = parseHeader(file.text);
    const first = [...header.imports.map(({ name }) => name), ...(header.prelude ? [] : [['Init']])];
    const queue = new Map(first.map((name) => [name.join('.'), name]));
    const modules: Module[] = [];
    for (const name of queue.values()) {
      // The compiler's own modules are large, and hold no mathematics.
      const module = name[0] === 'Lean' || name[0] === 'Lake' ? undefined : await load(file, name);
      if (module) modules.push(module);
      for (const next of module?.imports ?? []) queue.set(next.join('.'), next);
    }
    return modules;
  };
}
