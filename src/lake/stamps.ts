import { existsSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { digest, fileStamp } from '../tools/files.js';
import { listSources } from './list.js';

/** Some files in a folder, and a stamp that changes when any of them does. */
export interface Scan {
  files: string[];
  stamp: string;
}

/** A folder with more files than this is not scanned for every request. */
const FEW_FILES = 100;
/** A scan takes about 0.1 ms a file, so scanning takes under 1% of a core. */
const REUSE_MS_PER_FILE = 20;
/**
 * Each merge of the user's files scans afresh, unless it follows a scan so closely that nothing can have been built. Lake
 * takes longer than this only to find a package up to date.
 */
const justNowMs = (files: number): number => Math.max(1000, files * 0.4);

/** Notices changes to packages without starting Lake, so that Lake is asked only after one. */
export class Scanner {
  private readonly scans = new Map<string, { scan: Promise<Scan>; expires: number; isJustNow(): boolean }>();

  sources(folder: string): Promise<Scan> {
    return this.scan(folder, async () => (existsSync(folder) ? listSources(folder) : []));
  }

  build(libDir: string): Promise<Scan> {
    return this.scan(libDir, async () => globSync('**/*.{trace,olean}', { cwd: libDir }).sort());
  }

  forget(): void {
    for (const [folder, { isJustNow }] of this.scans) if (!isJustNow()) this.scans.delete(folder);
  }

  private scan(folder: string, list: () => Promise<string[]>): Promise<Scan> {
    const last = this.scans.get(folder);
    if (last && last.expires > Date.now()) return last.scan;
    const scan = list().then((files) => ({
      files,
      stamp: digest(files.map((file) => file + fileStamp(`${folder}/${file}`))),
    }));
    const entry = { scan, expires: Infinity, isJustNow: (): boolean => false };
    this.scans.set(folder, entry);
    scan.then(
      ({ files }) => {
        const [now, isLarge] = [Date.now(), files.length > FEW_FILES];
        entry.expires = isLarge ? now + files.length * REUSE_MS_PER_FILE : 0;
        entry.isJustNow = () => isLarge && Date.now() - now < justNowMs(files.length);
      },
      () => (entry.expires = 0),
    );
    return scan;
  }
}

/** The modules that Lake has built at some time, whether or not they are still up to date. Names have `/` in them. */
export function builtModules({ files }: Scan): string[] {
  return files.filter((file) => file.endsWith('.trace')).map((file) => file.slice(0, -'.trace'.length));
}
