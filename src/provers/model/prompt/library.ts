import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseHeader } from '../../../core/header.js';
import { normalise } from '../../../core/source.js';
import type { LeanFile } from '../../../core/workpiece.js';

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

const COMMENT = /\/-[^]*?-\/|--.*/g;
const THEOREM = String.raw`(?:theorem|lemma) +(?<name>[^\s:({[]+)(?<statement>(?:.|\n(?= +[^\s|])){0,600}?)(?::=(?: by)? *$|$(?!\n +[^\s|]))`;
const SCOPE = String.raw`(?<scope>namespace|section|mutual|end)\b *(?<label>\S*)`;
const LANDMARK = new RegExp(
  String.raw`^(?<before>(?:@\[.*\]\s*)?(?:(?:protected|public|nonrec|noncomputable|meta) +)*)(?:${THEOREM}|${SCOPE})`,
  'gm',
);

/** The theorems that importers can use. It is one pass of a pattern, since Mathlib's sources are very large. */
export function theoremsIn(text: string): Known[] {
  const isModule = parseHeader(text).module;
  const scopes: { name: string; isPublic: boolean }[] = [];
  const theorems: Known[] = [];
  for (const { groups } of text.replace(COMMENT, '').matchAll(LANDMARK)) {
    const { before = '', name, statement = '', scope, label = '' } = groups!;
    const isPublic = !isModule || /\bpublic /.test(before) || (scopes.at(-1)?.isPublic ?? false);
    const parts = label.split('.');
    if (scope === 'end') scopes.splice(-parts.length);
    else if (scope) scopes.push(...parts.map((part) => ({ name: scope === 'namespace' ? part : '', isPublic })));
    if (!name || !isPublic || before.includes('deprecated')) continue;
    const full = [...scopes.map((one) => one.name).filter(Boolean), name.replace(/\.$/, '')].join('.');
    // A name with `$` in it stands in a macro.
    if (!full.includes('$')) theorems.push({ name: full.replace(/^.*_root_\./, ''), statement: statement.trim() });
  }
  // Copied, so that the slices do not keep the whole source alive.
  return structuredClone(theorems);
}

async function readSource(folders: string[], name: string[]): Promise<{ path: string; text: string } | undefined> {
  if (name.some((part) => /[/\\]|^\.*$/.test(part))) return undefined;
  for (const folder of folders) {
    const path = `${join(folder, ...name)}.lean`;
    const text = await readFile(path, 'utf8').catch(() => undefined);
    if (text !== undefined) return { path, text: normalise(text) };
  }
  return undefined;
}

function parse(text: string): Module {
  return { imports: structuredClone(parseHeader(text).imports.map(({ name }) => name)), theorems: theoremsIn(text) };
}

export function openLibrary(): Library {
  const outside = new Map<string, Promise<Module | undefined>>();
  return async (file) => {
    const packages = join(file.root, '.lake', 'packages');
    const names = await readdir(packages).catch(() => []);
    const folders = [join(file.toolchain.prefix, 'src', 'lean'), ...names.sort().map((name) => join(packages, name))];
    const base = file.path.split('/').slice(0, -file.module.split('.').length);
    const load = async (name: string[]): Promise<Module | undefined> => {
      if (file.ownRoots.includes(name[0]!)) {
        const text = (await readSource([join(file.root, ...base)], name))?.text;
        const path = `${[...base, ...name].join('/')}.lean`;
        return text === undefined ? undefined : { ...parse(text), own: { path, text } };
      }
      const key = JSON.stringify([file.toolchain.prefix, file.root, name]);
      if (!outside.has(key))
        outside.set(
          key,
          readSource(folders, name).then((source) => source && parse(source.text)),
        );
      return outside.get(key);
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
