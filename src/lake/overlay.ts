import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PARTS } from './store.js';

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The first components of the modules in a folder, or below a name in one. */
export function namesIn(folder: string): string[] {
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter(
    (name) => name.endsWith('.olean') || (name !== '.real' && isFolder(join(folder, name))),
  );
  return [...new Set(names.map((name) => name.replace(/\.olean$/, '')))];
}

/**
 * Lean looks for a module only in the first folder that has its first component. So a folder with an own `Std/Extra`
 * must show the rest of `Std` as well. This links in whatever the `sources` have under `name` and `folder` lacks.
 */
export function overlay(folder: string, sources: string[], name: string): void {
  const entries = (part: string): string[] =>
    sources.map((source) => join(source, part)).filter((path) => existsSync(path));
  // An own module hides every part of a foreign one, including those that it has none of.
  const provider = sources.find((source) => existsSync(join(source, `${name}.olean`)));
  if (provider && !existsSync(join(folder, `${name}.olean`))) {
    for (const file of PARTS.map((part) => name + part).filter((one) => existsSync(join(provider, one)))) {
      symlinkSync(realpathSync(join(provider, file)), join(folder, file));
    }
  }
  const inner = entries(name).filter((path) => statSync(path).isDirectory());
  const here = join(folder, name);
  if (inner.length === 0) return;
  if (inner.length === 1 && !lstatSync(here, { throwIfNoEntry: false }))
    return symlinkSync(realpathSync(inner[0]!), here);
  mkdirSync(here, { recursive: true });
  for (const child of new Set(inner.flatMap(namesIn))) overlay(here, inner, child);
}
