import { existsSync, lstatSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { adoptBoard } from '../board/database/adopt.js';
import { UsageError } from '../core/errors.js';
import { GitFailure, runGit } from '../git/run.js';
import { initialise } from '../git/maintenance.js';
import { unlessMissing } from '../tools/files.js';
import { tryLock } from '../tools/lock.js';
import { checkSqlite } from '../tools/sqlite.js';
import {
  existsAsOtherThanLock,
  isPlain,
  isRepo,
  SEAL,
  SEAL_LOCK,
  stateEntries,
  UNCHECKED,
  wasUnpacked,
} from './state.js';

/** What holds results. Everything else is a cache, or belongs to a process that has ended. */
const KEPT_FILES =
  /^(?:\.gitignore|seal\.json|mark|(?:remotes\/\w+\/)?(?:board\.db(?:-wal|-shm)?|repo\/(?!HEAD$|config$|info\/).+))$/s;
const KEPT_FOLDERS = /^(?:remotes(?:\/\w+)?|(?:remotes\/\w+\/)?repo(?:\/(?:objects|refs)(?:\/.+)?)?)$/s;
const TEMPORAL = /^temporal(?:\/(?:temporal\.db(?:-wal)?|ports\.json|attributes))?$/;

function refuseWhileInUse(stateDir: string, files: Set<string>): void {
  for (const lock of ['run.lock', 'temporal/owner.lock'].filter((path) => files.has(path))) {
    if (existsAsOtherThanLock(join(stateDir, lock))) continue;
    const release = tryLock(join(stateDir, lock));
    if (!release)
      throw new UsageError(`${stateDir} must be checked, and another command is using it. Stop that first.`);
    release();
  }
}

/**
 * Whether Temporal's database was written in this folder. If so, its last workflow began after the server wrote its
 * ports and before it last wrote the database, by the files' change times. Only the kernel sets those: in a copy or an
 * unpacked archive they are the time of arrival.
 */
async function serverRanHere(stateDir: string, files: Set<string>, projectId: string): Promise<boolean> {
  const [ports, database, log] = ['ports.json', 'temporal.db', 'temporal.db-wal'].map((name) =>
    files.has(`temporal/${name}`) ? lstatSync(join(stateDir, 'temporal', name)) : undefined,
  );
  if (!ports || !database || ports.ctimeMs !== ports.mtimeMs) return false;
  const [started, ended] = [ports.ctimeMs, Math.max(database.ctimeMs, log?.ctimeMs ?? 0)];
  const problem = await checkSqlite(join(stateDir, 'temporal/temporal.db'), [
    "select count(*) = 0 from sqlite_master where type = 'view'",
    `select unixepoch(max(start_time), 'subsec') * 1000 between ${started} and ${ended} from executions_visibility`,
    `select max(instr(memo, cast('${projectId}' as blob))) from executions_visibility`,
  ]);
  return problem === undefined;
}

/**
 * Makes a state of unknown origin harmless, and deletes none of it. Its repositories and boards stay, with nothing in
 * them that is obeyed, and are marked so that their results pass the gate again. The rest moves to a `set-aside` folder.
 */
export async function adoptState(stateDir: string, projectId: string, report: (line: string) => void): Promise<void> {
  const entries = stateEntries(stateDir).filter(([path]) => path !== SEAL_LOCK);
  if (entries.every(([path, entry]) => entry.isFile() && (path === '.gitignore' || path === SEAL))) return;
  const files = new Set(entries.flatMap(([path, entry]) => (entry.isFile() ? path : [])));
  refuseWhileInUse(stateDir, files);

  const aside = await mkdtemp(join(stateDir, 'set-aside-'));
  const moved: string[] = [];
  const asidePath = async (path: string): Promise<string> => {
    await mkdir(dirname(join(aside, path)), { recursive: true });
    return join(aside, path);
  };
  const setAside = async (path: string, as = path): Promise<void> => {
    if (moved.some((folder) => path.startsWith(`${folder}/`))) return;
    moved.push(path);
    await unlessMissing(rename(join(stateDir, path), await asidePath(as)));
  };
  for (const [path, entry] of entries) {
    const isKept = (entry.isFile() ? KEPT_FILES : KEPT_FOLDERS).test(path) || TEMPORAL.test(path);
    if (!isKept || !isPlain(path, entry)) await setAside(path);
  }
  // A server that ran here vouches for the board only in a state of release 0.1.0 that nothing was unpacked over.
  const isUntouched = !files.has(SEAL) && ![...files].some((path) => wasUnpacked(join(stateDir, path)));
  const ranHere = isUntouched && (await serverRanHere(stateDir, files, projectId));
  // Workflows carry orders, and the server makes the requests that its database asks for.
  if (!ranHere) await setAside('temporal', 'workflows');

  for (const [path] of stateEntries(stateDir)) {
    const full = join(stateDir, path);
    if (isRepo(path)) {
      await initialise(full);
      await runGit(['fsck', '--strict', '--no-dangling'], { gitDir: full }).catch(async (error: unknown) => {
        if (!(error instanceof GitFailure) || error.exitCode === null) throw error;
        await setAside(path, `${path}-unsound`);
        report(`${full} fails git's checks (${error.stderr.split('\n')[0]}), so its results are not used.`);
      });
    } else if (/^(?:remotes\/\w+\/)?board\.db$/.test(path)) {
      const parts = [path, `${path}-wal`].filter((part) => existsSync(join(stateDir, part)));
      for (const part of parts) await copyFile(join(stateDir, part), await asidePath(part));
      if (!(await adoptBoard(full, ranHere))) for (const part of parts) await setAside(part, `${part}-unsound`);
    } else continue;
    await writeFile(join(dirname(full), UNCHECKED), '');
  }
  report(
    `${stateDir} was copied here, altered, or made by release 0.1.0, so its results must pass the gate again. What is not used is kept in ${aside}.`,
  );
}
