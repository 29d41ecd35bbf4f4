import { existsSync, linkSync, lstatSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder } from '../tools/files.js';
import { PARTS, STEM } from './compile.js';

/** The first components of the modules in a folder, or below a name in one. */
export function namesIn(folder: string): string[] {
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter(
    (name) => name.endsWith('.olean') || (name !== '.real' && isFolder(join(folder, name))),
  );
  return [...new Set(names.map((name) => name.replace(/\.olean$/, '')))];
}

/**
 * Lean looks for a module only in the first folder that has its first component. So a folder with the project's
 * `Std/Extra` must show the rest of `Std` as well. This links in what the `sources` have under `name` and `folder` lacks.
 */
function overlay(folder: string, sources: string[], name: string): void {
  const entries = (part: string): string[] =>
    sources.map((source) => join(source, part)).filter((path) => existsSync(path));
  // A module of the project hides all the files of another by that name, even the kinds that it lacks.
  const provider = sources.find((source) => existsSync(join(source, `${name}.olean`)));
  if (provider && !existsSync(join(folder, `${name}.olean`))) {
    for (const file of PARTS.map((part) => name + part).filter((one) => existsSync(join(provider, one)))) {
      symlinkSync(realpathSync(join(provider, file)), join(folder, file));
    }
  }
  const inner = entries(name).filter(isFolder);
  const here = join(folder, name);
  if (inner.length === 0) return;
  if (inner.length === 1 && !lstatSync(here, { throwIfNoEntry: false }))
    return symlinkSync(realpathSync(inner[0]!), here);
  mkdirSync(here, { recursive: true });
  for (const child of new Set(inner.flatMap(namesIn))) overlay(here, inner, child);
}

/**
 * Fills a folder for the head of `LEAN_PATH` with hard links to compiled modules, each from a folder of its own. `others`
 * are the folders that Lean would search after this one.
 */
export function linkImports(folder: string, modules: { name: string[]; folder: string }[], others: string[]): void {
  for (const module of modules) {
    const [from, to] = [join(module.folder, STEM), join(folder, ...module.name)];
    mkdirSync(dirname(to), { recursive: true });
    for (const part of PARTS) if (existsSync(from + part)) linkSync(from + part, to + part);
  }
  for (const root of namesIn(folder)) overlay(folder, others, root);
}
