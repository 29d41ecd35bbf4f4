import { lstatSync } from 'node:fs';
import { sha256 } from '../../records/values.js';

/** A stamp has this many parts, each for a share of the files, so that an edit has only its own share read again. */
const PARTS = 64;

function partOf(path: string): number {
  let hash = 0;
  for (let at = 0; at < path.length; at++) hash = (hash * 31 + path.charCodeAt(at)) % 65_521;
  return hash % PARTS;
}

/** How long a file could change again and keep its times. The coarsest file systems count in twos of seconds. */
const tickOf = (time: number): number => (time % 1000 === 0 ? 2_000 : 200);

/** Stands for these files, without reading them. A part is empty while times cannot vouch for one of its files. */
export function stampOf(root: string, paths: string[], now: number): string {
  const parts = Array.from({ length: PARTS }, () => ({ marks: '', settled: true }));
  for (const path of paths) {
    const part = parts[partOf(path)]!;
    const stats = lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
    if (stats && now - stats.ctimeMs > tickOf(stats.ctimeMs))
      part.marks += `${path}\0${stats.size} ${stats.ino} ${stats.ctimeMs}\0`;
    else part.settled = false;
  }
  return parts.map(({ marks, settled }) => (settled ? sha256(marks).slice(0, 24) : '')).join();
}

export const vouchesForAll = (stamp: string, earlier: string): boolean =>
  stamp === earlier && !stamp.split(',').includes('');

/** Tells the files that are as they were when the earlier stamp was made. */
export function vouchesFor(stamp: string, earlier: string): (path: string) => boolean {
  const before = earlier.split(',');
  const same = stamp.split(',').map((part, index) => part !== '' && part === before[index]);
  return (path) => same[partOf(path)]!;
}
