import { join, relative } from 'node:path';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { LeanFile } from '../../../core/goal/workpiece.js';
import { parseHeader, printName } from '../../../core/leanText/header.js';
import type { Checker } from '../../../lean/checker/index.js';
import { digest, fileStamp } from '../../../tools/files.js';
import { withLock } from '../../../tools/lock.js';
import { repliesIn, requestCommand, type Reply } from '../environment/requests.js';
import { Ranker } from './rank.js';
import { contentName, isWritable, linkTo, readTable, writeLink, writeTable, type Compiled } from './saved.js';
import { tableOf, type PremiseTable } from './table.js';

/** Lean's own compiler holds no mathematics. */
const NOT_INDEXED = /^(?:Lean|Lake|Std\.Tactic|Init\.(?:Omega|Grind\w*))(?:\.|$)/;

const INDEX_MS = 30 * 60_000;
const FILES_AT_ONCE = 16;

type Module = [name: string, olean: string];

/** The index of one set of imports. */
export interface Indexing {
  ranker: Promise<Ranker>;
  /** Gives false, without waiting for them, while some modules are still being indexed. */
  isReady(): Promise<boolean>;
}

/** Where tables are written, and where they are looked for. */
interface Folders {
  own: string;
  all: string[];
}

/** The premises of imported modules. Each `.olean` is indexed once, into the cache, by one process at a time. */
export class PremiseStore {
  private readonly entries = new Map<string, { stamp: string; table: PremiseTable }>();
  /** Each takes 25 MB or more, so it is known by its modules, and outlasts a change to the project's own imports. */
  private readonly indexings = new LRUCache<string, Indexing>({ max: 4 });
  private readonly keys = new LRUCache<string, string>({ max: 64 });

  constructor(
    private readonly checker: Checker,
    private readonly report?: (line: string) => void,
  ) {}

  /**
   * `imports` names the set of modules, which files with the same imports share. Those that the cache lacks are indexed
   * in the background, until the checker is closed.
   */
  indexing(file: LeanFile, imports: string, modules: Module[]): Indexing {
    const stamped = (): Compiled[] =>
      modules.flatMap(([name, olean]) => (NOT_INDEXED.test(name) ? [] : { name, olean, stamp: fileStamp(olean) }));
    const key = this.keys.get(imports) ?? digest([file.untrusted && file.root, stamped()]);
    this.keys.set(imports, key);
    let indexing = this.indexings.get(key);
    if (!indexing) {
      this.indexings.set(key, (indexing = this.load(file, stamped())));
      indexing.ranker.catch(() => this.indexings.delete(key));
    }
    return indexing;
  }

  private load(file: LeanFile, modules: Compiled[]): Indexing {
    const reading = this.foldersFor(file).then(async (folders) => {
      return { folders, lacking: await this.readLinked(folders, modules) };
    });
    let isDone = false;
    const ranker = reading.then(async ({ folders, lacking }) => {
      if (lacking.length > 0) await this.complete(file, folders, lacking);
      isDone = true;
      return new Ranker(modules.flatMap((module) => this.known(folders, module) ?? []));
    });
    return { ranker, isReady: async () => (await reading).lacking.length === 0 || isDone };
  }

  private async foldersFor({ toolchain, untrusted, root }: LeanFile): Promise<Folders> {
    // Its name changes with the plugin, and so with the format.
    const shared = `${await this.checker.plugin(toolchain)}.premises`;
    // A stranger's imports can answer in the plugin's place, so what is indexed beside them serves that project alone.
    const own = untrusted ? `${shared}.${digest(root)}` : shared;
    return { own, all: [...new Set([shared, own])] };
  }

  private known({ all }: Folders, { olean, stamp }: Compiled): PremiseTable | undefined {
    return all.map((folder) => this.entries.get(folder + olean)).find((entry) => entry?.stamp === stamp)?.table;
  }

  /** Takes the module's table from the first folder that has one at `pathIn` it, and gives that path. */
  private async read(
    { all }: Folders,
    { olean, stamp }: Compiled,
    pathIn: (folder: string) => string,
  ): Promise<string | undefined> {
    for (const folder of all) {
      const table = await readTable(pathIn(folder));
      if (!table) continue;
      this.entries.set(folder + olean, { stamp, table });
      return pathIn(folder);
    }
    return undefined;
  }

  /** Reads the tables of the files that have been seen before, and gives the other modules. */
  private async readLinked(folders: Folders, modules: Compiled[]): Promise<Compiled[]> {
    const lacking = (): Compiled[] => modules.filter((module) => !this.known(folders, module));
    const read = (module: Compiled): Promise<unknown> => this.read(folders, module, (one) => linkTo(one, module));
    await pMap(lacking(), read, { concurrency: FILES_AT_ONCE });
    return lacking();
  }

  /** Finds the tables of copies of these modules, and has Lean index the rest. */
  private async complete(file: LeanFile, folders: Folders, modules: Compiled[]): Promise<void> {
    const { own } = folders;
    const { closed } = this.checker;
    const isSaving = await isWritable(own);
    // After a build meanwhile, nobody knows which version was read.
    const isKept = ({ olean, stamp }: Compiled): boolean => isSaving && fileStamp(olean) === stamp;
    const work = async (): Promise<void> => {
      const names = new Map<Compiled, string>();
      // Another process may have held the lock for these very modules.
      for (const module of await this.readLinked(folders, modules)) {
        closed.throwIfAborted();
        const name = contentName(module);
        const copy = await this.read(folders, module, (folder) => join(folder, name));
        if (!copy) names.set(module, name);
        else if (isKept(module)) await writeLink(own, module, relative(own, copy));
      }
      for await (const [module, table] of this.index(file, [...names.keys()])) {
        this.entries.set(own + module.olean, { stamp: module.stamp, table });
        if (!isKept(module)) continue;
        await writeTable(join(own, names.get(module)!), table);
        await writeLink(own, module, names.get(module)!);
      }
    };
    await (isSaving ? withLock(`${own}.lock`, work, closed) : work());
  }

  /** It takes a process of its own, since a file that starts with `module` is not shown the proofs of its imports. */
  private async *index(file: LeanFile, modules: Compiled[]): AsyncGenerator<[Compiled, PremiseTable]> {
    if (modules.length === 0) return;
    if (modules.length > 100)
      this.report?.(`Indexing the theorems of ${modules.length} modules in the background. This is done once.`);
    const { prelude, imports } = parseHeader(file.text);
    const header = [...(prelude ? ['prelude'] : []), ...imports.map(({ name }) => `import ${printName(name)}`)];
    const requests = modules.map(({ name }) => requestCommand('module', { name, hidesProofs: false }));
    const waiting = [...modules];
    let problem = 'it stopped early';
    const text = [...header, ...requests].join('\n');
    for await (const { severity, data } of this.checker.messages({ ...file, text }, INDEX_MS)) {
      // Replies are matched with modules by their order, which an error would upset.
      if (severity === 'error') {
        problem = data;
        break;
      }
      const [reply] = repliesIn([{ message: data }]);
      const next = reply && waiting.shift();
      if (next) yield [next, tableOf((JSON.parse(reply) as Reply<'module'>).value)];
    }
    this.checker.closed.throwIfAborted();
    if (waiting.length > 0)
      this.report?.(
        `Lean could not index ${waiting.length} imports of ${file.path}, so their theorems are not ranked: ${problem}`,
      );
  }
}
