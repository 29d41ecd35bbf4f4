import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import pidtree from 'pidtree';
import { globSync } from 'tinyglobby';
import type { LeanFile } from '../../src/core/goal/workpiece.js';
import { openChecker, type Checker } from '../../src/lean/checker/index.js';
import { ownMemory } from '../../src/lean/memory.js';
import { repliesIn, requestCommand, type Reply } from '../../src/provers/tactics/environment/requests.js';
import type { Ranker } from '../../src/provers/tactics/premises/rank.js';
import { PremiseStore } from '../../src/provers/tactics/premises/store.js';
import { CONCLUSION, CONTEXT, partOf, SHAPES, TYPES } from '../../src/provers/tactics/premises/table.js';
import { builtModules, searchPathOf } from '../support/mathlib.js';
import { folderOf, looseFile, tools, treeCpu } from '../support/measure.js';
import { row, type Options, type Row } from '../support/suite.js';

type Module = [name: string, olean: string];

const SHARES = [1 / 4, 1 / 2, 1];
const RANKINGS = 10;
const MB = 2 ** 20;

const bytesOf = (folder: string, paths: string[]): number =>
  paths.reduce((sum, path) => sum + statSync(join(folder, path)).size, 0);

async function withCpu<T>(work: () => Promise<T> | T): Promise<[T, number]> {
  const before = treeCpu();
  return [await work(), treeCpu() - before];
}

async function liveBytes(): Promise<number> {
  // Until this turn of the event loop ends, the result of its last promise is live.
  await setImmediate();
  setFlagsFromString('--expose-gc');
  // Buffers are freed by the collection after the one that finds them dead.
  for (let count = 0; count < 2; count++) (runInNewContext('gc') as () => void)();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** The most that this process's children hold of their own during the work, beyond what they held before. */
async function childrenPeak(work: Promise<unknown>): Promise<number> {
  // A process may have ended, as the `ps` that lists them has.
  const of = (pid: number): Promise<number> => ownMemory([pid]).catch(() => 0);
  const held = async (): Promise<number> =>
    (await Promise.all((await pidtree(process.pid)).map(of))).reduce((sum, bytes) => sum + bytes, 0);
  const samples = [await held()];
  const sampling = setInterval(() => void held().then((bytes) => samples.push(bytes)), 500);
  await work.finally(() => clearInterval(sampling));
  return Math.max(...samples) - samples[0]!;
}

/** All that a file imports, each module after its own imports. */
async function importsOf(checker: Checker, file: LeanFile): Promise<Module[]> {
  const text = file.text + requestCommand('modules', {});
  const messages = [];
  for await (const { data } of checker.messages({ ...file, text }, 600_000)) messages.push({ message: data });
  const [reply] = repliesIn(messages);
  if (!reply) throw new Error(`Lean could not import the built modules: ${messages[0]?.message}`);
  return (JSON.parse(reply) as Reply<'modules'>).value;
}

/** Ranks for the statement of the last theorem. */
function rankOnce(ranker: Ranker): void {
  const table = ranker.tables.findLast(({ names }) => names.length > 0)!;
  const part = (index: number): number[] => [...partOf(table, 0, index)];
  const features = { conclusion: part(CONCLUSION), context: part(CONTEXT), shapes: part(SHAPES), types: part(TYPES) };
  if (ranker.rank({ features, name: 'goal', own: [] }).length === 0) throw new Error('Nothing was ranked.');
}

/** Indexes these modules into an empty cache, and then reads them from it as a later run does. */
async function indexRows(real: Checker, file: LeanFile, modules: Module[]): Promise<Row[]> {
  const cache = folderOf();
  let processes = 0;
  const checker: Checker = {
    ...real,
    plugin: async () => join(cache, 'index'),
    messages: (...request) => (processes++, real.messages(...request)),
  };
  const load = (): Promise<Ranker> => new PremiseStore(checker).indexing(file, '', modules).ranker;
  const [, loading] = await withCpu(() => importsOf(real, file));
  const [peak, indexing] = await withCpu(() => childrenPeak(load().then(() => undefined)));
  const before = await liveBytes();
  const [ranker, reading] = await withCpu(load);
  const [, ranking] = await withCpu(() => Array.from({ length: RANKINGS }, () => rankOnce(ranker)));
  const held = (await liveBytes()) - before;
  if (processes !== 1) throw new Error(`Lean was started ${processes} times to index the same modules.`);
  const folder = join(cache, 'index.premises');
  const tables = readdirSync(folder).filter((name) => name.endsWith('.table'));
  const theorems = ranker.tables.reduce((sum, { names }) => sum + names.length, 0);
  const each = (1000 * (indexing - loading)) / theorems;
  return [
    row(`${modules.length} modules`, theorems, 'theorems'),
    row('  CPU: to index; to import alone; the rest, a theorem', indexing, 's', loading, 's', each, 'ms'),
    row("  Lean's own memory; the cache; held for ranking", peak / MB, 'MB', bytesOf(folder, tables) / MB, 'MB', held / MB, 'MB'), // prettier-ignore
    row('  CPU: to read it in a later run; to rank for a goal', reading, 's', (1000 * ranking) / RANKINGS, 'ms'),
  ];
}

/** The premise index of growing parts of Mathlib, in the order of their imports. */
export async function premises(options: Options): Promise<Row[]> {
  if (!options.mathlib) return [row('skipped: give --mathlib FOLDER', 0, '')];
  const root = resolve(options.mathlib);
  const importing = (names: string[]): LeanFile =>
    looseFile(names.map((name) => `import ${name}\n`).join(''), { searchPath: searchPathOf(root) });
  const checker = openChecker({ tools, jobs: 1 });
  const built = builtModules(root);
  const modules = (await importsOf(checker, importing(built))).filter(([name]) => built.includes(name));
  const rows: Row[] = [];
  for (const share of SHARES) {
    const part = modules.slice(0, Math.round(share * modules.length));
    rows.push(...(await indexRows(checker, importing(part.map(([name]) => name)), part)));
  }
  await checker.close();
  const stated = (paths: string[]): number =>
    paths.flatMap((path) => readFileSync(join(root, path), 'utf8').match(/^[\w ]*\b(?:theorem|lemma) /gm) ?? []).length;
  const all = globSync('Mathlib/**/*.lean', { cwd: root });
  const ratio = stated(all) / stated(built.map((name) => `${name.replaceAll('.', '/')}.lean`));
  return [
    ...rows,
    row('all of Mathlib; its stated theorems against the built part', all.length, 'modules', ratio, '×'),
  ];
}
