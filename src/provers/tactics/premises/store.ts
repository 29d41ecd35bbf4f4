import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { LRUCache } from 'lru-cache';
import writeFileAtomic from 'write-file-atomic';
import { InfrastructureError } from '../../../core/errors.js';
import type { LeanFile } from '../../../core/goal/workpiece.js';
import { parseHeader, printName } from '../../../core/leanText/header.js';
import type { Checker } from '../../../lean/checker/index.js';
import { digest, fileStamp, unlessMissing } from '../../../tools/files.js';
import { withCacheLock } from '../../../tools/lock.js';
import { repliesIn, requestCommand, type Reply } from '../environment/requests.js';
import { Ranker } from './rank.js';
import { tableOf, type PremiseTable } from './table.js';

/** Lean's own compiler holds no mathematics. */
const NOT_INDEXED = /^(?:Lean|Lake|Std\.Tactic|Init\.(?:Omega|Grind\w*))(?:\.|$)/;

type Module = [name: string, olean: string];

/** The premises of imported modules. Each module is indexed once, into the cache, until its `.olean` changes. */
export class PremiseStore {
  private readonly tables = new Map<string, { stamp: string; table: PremiseTable }>();
  private readonly rankers = new LRUCache<string, Promise<Ranker>>({ max: 4 });

  constructor(
    private readonly checker: Checker,
    private readonly report?: (line: string) => void,
  ) {}

  /** `imports` names the set of modules, which files with the same imports share. */
  ranker(file: LeanFile, imports: string, modules: Module[]): Promise<Ranker> {
    let ranker = this.rankers.get(imports);
    if (!ranker) {
      const wanted = modules.filter(([name]) => !NOT_INDEXED.test(name));
      ranker = this.load(file, wanted).then((tables) => new Ranker(tables));
      this.rankers.set(imports, ranker);
      ranker.catch(() => this.rankers.delete(imports));
    }
    return ranker;
  }

  private async load(file: LeanFile, modules: Module[]): Promise<PremiseTable[]> {
    // Its name changes with the plugin, and so with the format.
    const folder = `${await this.checker.plugin(file.toolchain)}.premises`;
    if ((await this.missing(folder, modules)).length > 0) {
      await mkdir(folder, { recursive: true });
      await withCacheLock(`${folder}.lock`, async () => this.index(file, folder, await this.missing(folder, modules)));
    }
    return modules.flatMap(([, olean]) => this.tables.get(olean)?.table ?? []);
  }

  /** Reads what the cache has, and gives the modules that it lacks. */
  private async missing(folder: string, modules: Module[]): Promise<Module[]> {
    const lacking: Module[] = [];
    for (const module of modules) {
      const [, olean] = module;
      const stamp = fileStamp(olean);
      if (this.tables.get(olean)?.stamp === stamp) continue;
      const saved = await unlessMissing(readFile(join(folder, digest(olean))));
      const entry = saved && (deserialize(saved) as { stamp: string; table: PremiseTable });
      if (entry?.stamp === stamp) this.tables.set(olean, entry);
      else lacking.push(module);
    }
    return lacking;
  }

  /** It takes a process of its own, since a file that starts with `module` is not shown the proofs of its imports. */
  private async index(file: LeanFile, folder: string, modules: Module[]): Promise<void> {
    if (modules.length === 0) return;
    if (modules.length > 100) this.report?.(`Indexing the theorems of ${modules.length} modules. This is done once.`);
    const { prelude, imports } = parseHeader(file.text);
    const header = [...(prelude ? ['prelude'] : []), ...imports.map(({ name }) => `import ${printName(name)}`)];
    const text = [...header, ...modules.map(([name]) => requestCommand('module', { name, hidesProofs: false }))].join(
      '\n',
    );
    let next = 0;
    for await (const { severity, data: message } of this.checker.messages({ ...file, text })) {
      // Replies are matched with modules by their order, which an error would upset.
      if (severity === 'error')
        throw new InfrastructureError(`Lean could not index the imports of ${file.path}: ${message}`);
      for (const reply of repliesIn([{ message }])) {
        const [, olean] = modules[next++]!;
        const entry = { stamp: fileStamp(olean), table: tableOf((JSON.parse(reply) as Reply<'module'>).value) };
        this.tables.set(olean, entry);
        await writeFileAtomic(join(folder, digest(olean)), serialize(entry), { fsync: false });
      }
    }
  }
}
