import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, relative, sep } from 'node:path';
import { isWithin } from '../tools/files.js';
import { LAKEFILES } from './root.js';

/*
 * Lake writes even when it is told not to build: compiled lakefiles, hashes, and a note beside each module that is out
 * of date. So it is shown mirrors of the packages, which are folders of links, and what it writes lands in those.
 */

const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

/** With this setting Lake would move the user's files into its cache. Without it, Lake only reads from there. */
function withoutCacheWrites(lakefile: string): string {
  return lakefile
    .replace(/^(\s*enableArtifactCache\s*=.*)/gm, '')
    .replace(/\b(enableArtifactCache\??\s*:=\s*)(some\s+)?(true|false)\b/g, '$1none');
}

/** The entries of a package's folder that its lakefile or its sources may be read from. */
export function visibleEntries(folder: string): string[] {
  return readdirSync(folder).filter((name) => !name.startsWith('.') && !LAKEFILES.includes(name));
}

/** Copies a package's lakefile, and links to these entries of its folder. */
export function mirrorSources(mirror: string, folder: string, lakefile: string, entries: string[]): void {
  mkdirSync(mirror, { recursive: true });
  for (const entry of readdirSync(mirror, { withFileTypes: true })) {
    if (!entry.isDirectory()) rmSync(join(mirror, entry.name));
  }
  writeFileSync(join(mirror, lakefile), withoutCacheWrites(readFileSync(join(folder, lakefile), 'utf8')));
  for (const name of entries) if (!existsSync(join(mirror, name))) symlinkSync(join(folder, name), join(mirror, name));
}

/** Lake would write through a link to one of these, or has no need of it. */
const LEFT_OUT = /\.(nobuild|ltar|setup\.json)$/;

function linkFiles(mirror: string, folder: string): void {
  mkdirSync(mirror, { recursive: true });
  // Links go through this one to stay short, since a short link takes no block of the disk.
  symlinkSync(folder, join(mirror, '.real'));
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = new Set(entries.map(({ name }) => name));
  for (const entry of entries) {
    const { name } = entry;
    // Lake writes the hash of a file that it restores from its cache.
    const isOrphanHash = name.endsWith('.hash') && !names.has(name.slice(0, -'.hash'.length));
    if (entry.isDirectory()) linkFiles(join(mirror, name), join(folder, name));
    else if (!isOrphanHash && !LEFT_OUT.test(name)) symlinkSync(`.real/${name}`, join(mirror, name));
  }
}

/** Links to each file of a package's build folder, unless that was done at the same stamp. */
export function mirrorBuild(mirror: string, folder: string, buildDir: string, stamp: string): void {
  if (buildDir === folder || !isWithin(folder, buildDir)) return;
  const inside = relative(folder, buildDir);
  const top = join(mirror, inside.split(sep)[0]!);
  if (isLink(top)) rmSync(top);
  const done = join(mirror, inside, `.linked-${stamp}`);
  if (existsSync(done)) return;
  rmSync(join(mirror, inside), { recursive: true, force: true });
  if (!existsSync(buildDir)) return;
  linkFiles(join(mirror, inside), buildDir);
  writeFileSync(done, '');
}
