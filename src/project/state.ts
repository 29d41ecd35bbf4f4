import { accessSync, constants, existsSync, lstatSync, readdirSync, type Dirent } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../core/errors.js';
import { askGit, ISOLATED } from '../git/run.js';
import { belongsInRepo, hasFixedFiles } from '../git/maintenance.js';
import { parseJson, renderJson } from '../records/json.js';
import { readIfThere } from '../tools/files.js';
import { withLock } from '../tools/lock.js';

export const STATE_FOLDER = '.unsorry';
/** Stands beside an adopted repository and board until their results have passed the gate again. */
export const UNCHECKED = 'unchecked';
export const SEAL = 'seal.json';
export const SEAL_LOCK = 'seal.lock';

/** Shows that this very folder was made, or made safe, on this machine. */
const Seal = z.object({
  /** The inode and birth time of its `.gitignore`. A move keeps those, and no copy, archive or checkout can. */
  file: z.string(),
  /** Where the project was when it was sealed. */
  root: z.string(),
});
export type Seal = z.infer<typeof Seal>;

function fileIdentity(stateDir: string): string | undefined {
  const stats = lstatSync(join(stateDir, '.gitignore'), { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino}@${stats.birthtimeNs || stats.ctimeNs}`;
}

async function readSeal(stateDir: string): Promise<Seal | undefined> {
  if (!lstatSync(join(stateDir, SEAL), { throwIfNoEntry: false })?.isFile()) return undefined;
  const seal = parseJson(Seal, await readIfThere(join(stateDir, SEAL)));
  return seal?.file === fileIdentity(stateDir) ? seal : undefined;
}

const REPO = /^((?:remotes\/[^/]+\/)?repo)(?:\/(.+))?$/s;

/** The folders in which the swarm makes no link. Build folders and agents' worktrees may hold some. */
const LINKLESS = /^(?:repo|remotes|temporal)(?:\/|$)/;

/** Everything at the top of the state and in those folders, each folder before its contents. No link is followed. */
export function stateEntries(stateDir: string, folder = ''): [path: string, entry: Dirent][] {
  let entries: Dirent[] = [];
  try {
    entries = readdirSync(join(stateDir, folder), { withFileTypes: true });
  } catch (error) {
    // Another command may just have renamed its temporary folder.
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    return [[path, entry], ...(entry.isDirectory() && LINKLESS.test(path) ? stateEntries(stateDir, path) : [])];
  });
}

/** Whether the swarm could have made this entry. */
export function isPlain(path: string, entry: Dirent): boolean {
  const inRepo = REPO.exec(path)?.[2];
  return (entry.isFile() || entry.isDirectory()) && (inRepo === undefined || belongsInRepo(inRepo));
}

export const isRepo = (path: string): boolean => REPO.exec(path)?.[1] === path;

/** Covers coarse timestamps, and a clock that is corrected. */
const CLOCK_SLACK_MS = 60_000;

/**
 * Whether a file came out of an archive, or a copy that keeps times, after the time `since`. Such a file claims to have
 * been modified before it was created, or in the future.
 */
export function wasUnpacked(path: string, since = 0): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return false;
  const created = stats.birthtimeMs || stats.ctimeMs;
  const isPossible = stats.mtimeMs > created - CLOCK_SLACK_MS && stats.mtimeMs < stats.ctimeMs + CLOCK_SLACK_MS;
  return created > since && !isPossible;
}

/** The seal, unless something has been put into the folder since. */
async function intactSeal(stateDir: string): Promise<Seal | undefined> {
  const seal = await readSeal(stateDir);
  if (!seal) return undefined;
  const sealedAt = lstatSync(join(stateDir, SEAL), { throwIfNoEntry: false })?.mtimeMs;
  const entries = stateEntries(stateDir);
  if (entries.some(([path, entry]) => !isPlain(path, entry) || wasUnpacked(join(stateDir, path), sealedAt)))
    return undefined;
  return entries.every(([path]) => !isRepo(path) || hasFixedFiles(join(stateDir, path))) ? seal : undefined;
}

/** A file of the state that git tracks, and so has written or may write. The clone's own settings run nothing. */
async function trackedFile(root: string): Promise<string | undefined> {
  let top = root;
  for (; !existsSync(join(top, '.git')); top = dirname(top)) if (top === dirname(top)) return undefined;
  const clone = { gitDir: join(top, '.git'), cwd: root, env: { ...ISOLATED, GIT_WORK_TREE: top } };
  const paths = [`:(icase)${STATE_FOLDER}`, `:(exclude)${STATE_FOLDER}/.gitignore`];
  // What git cannot read as a repository tracks nothing.
  return (await askGit(['ls-files', '-z', '--', ...paths], clone))?.split('\0')[0] || undefined;
}

function refuseReadOnly(root: string, stateDir: string): void {
  const written = stateEntries(stateDir).filter(([path, entry]) => entry.isDirectory() || path.endsWith('.db'));
  for (const path of [existsSync(stateDir) ? stateDir : root, ...written.map(([one]) => join(stateDir, one))]) {
    try {
      accessSync(path, constants.W_OK);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') continue;
      const [cause, remedy] =
        code === 'EROFS'
          ? ['is on a read-only file system', `Mount a writable folder at ${stateDir}`]
          : ['is read-only for you', `Make it writable (chmod u+w, or chown if another user owns it)`];
      throw new UsageError(
        `The swarm keeps its state in ${stateDir}, and cannot write there: ${path} ${cause}. ${remedy}, or work on a copy of the project.`,
      );
    }
  }
}

/** Someone else could change such a folder while the swarm is using it. */
function refuseForeignFolder(root: string, stateDir: string): void {
  const stats = lstatSync(stateDir, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) {
    throw new UsageError(
      `${stateDir} is a link or a file, and the swarm keeps its state only in a real folder. Remove it or, if it leads to your own state, move that into its place.`,
    );
  }
  if (stats && ![0, process.getuid!(), lstatSync(root).uid].includes(stats.uid)) {
    throw new UsageError(
      `${stateDir} belongs to another user. Move your files to a folder of your own or, if you trust that user, take it over with chown -R.`,
    );
  }
}

/** Writes nothing. Gives the seal of a state that can be used as it is, and throws when the folder cannot be used at all. */
export async function inspectState(root: string): Promise<Seal | undefined> {
  const stateDir = join(root, STATE_FOLDER);
  refuseForeignFolder(root, stateDir);
  const tracked = await trackedFile(root);
  if (tracked !== undefined) throw new TrackedState(root, tracked);
  refuseReadOnly(root, stateDir);
  return intactSeal(stateDir);
}

class TrackedState extends UsageError {
  constructor(root: string, file: string) {
    super(
      `Git tracks ${JSON.stringify(file)} in ${root}, so that state may be a stranger's, and it is not used. Run \`git rm -r --cached ${STATE_FOLDER}\` there, and commit that. The next command keeps the results that pass the gate again.`,
    );
  }
}

/** Leaves an empty file in a seal's place, which tells adoption that the state is not as release 0.1.0 left it. */
async function breakSeal(stateDir: string): Promise<void> {
  const path = join(stateDir, SEAL);
  if (!lstatSync(path, { throwIfNoEntry: false })) return;
  await rm(path, { recursive: true, force: true });
  await writeFile(path, '');
}

/** Makes the state folder ready for use. One with no intact seal is first given to `adopt`. */
export async function openState(root: string, adopt: (stateDir: string) => Promise<void>): Promise<Seal> {
  const stateDir = join(root, STATE_FOLDER);
  const found = await inspectState(root).catch(async (error: unknown) => {
    // A pull may have mixed files into the user's own state, and they stay there when git forgets them.
    if (error instanceof TrackedState && (await readSeal(stateDir))) await breakSeal(stateDir);
    throw error;
  });
  if (found) return found;
  await mkdir(stateDir, { recursive: true });
  const lock = join(stateDir, SEAL_LOCK);
  if (existsAsOtherThanLock(lock)) await rm(lock, { recursive: true, force: true });
  return withLock(lock, async () => {
    const sealedMeanwhile = await intactSeal(stateDir);
    if (sealedMeanwhile) return sealedMeanwhile;
    await breakSeal(stateDir);
    await adopt(stateDir);
    if (!fileIdentity(stateDir)) await writeFile(join(stateDir, '.gitignore'), '*\n');
    const seal = { file: fileIdentity(stateDir)!, root };
    await writeFile(join(stateDir, SEAL), renderJson(seal), { flush: true });
    return seal;
  });
}

/** A lock is an empty file. */
export function existsAsOtherThanLock(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && !(stats.isFile() && stats.size === 0);
}
