import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';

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
  const parts = Array.from({ length: PARTS }, () => ({ names: [] as string[], marks: [] as number[], settled: true }));
  for (const path of paths) {
    const part = parts[partOf(path)]!;
    const stats = lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
    part.names.push(path);
    if (stats && now - stats.ctimeMs > tickOf(stats.ctimeMs)) part.marks.push(stats.size, stats.ino, stats.ctimeMs);
    else part.settled = false;
  }
  // As bytes, since printing this many numbers is slow.
  const hashOf = (names: string[], marks: number[]): string =>
    createHash('sha256').update(names.join('\0')).update(new Float64Array(marks)).digest('hex').slice(0, 24);
  return parts.map(({ names, marks, settled }) => (settled ? hashOf(names, marks) : '')).join();
}

export const vouchesForAll = (stamp: string, earlier: string): boolean =>
  stamp === earlier && !stamp.split(',').includes('');

/** Tells the files that are as they were when the earlier stamp was made. */
export function vouchesFor(stamp: string, earlier: string): (path: string) => boolean {
  const before = earlier.split(',');
  const same = stamp.split(',').map((part, index) => part !== '' && part === before[index]);
  return (path) => same[partOf(path)]!;
}
