import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Toolchain } from '../core/goal/workpiece.js';
import { digest } from '../tools/files.js';
import { SavedAnswer } from './answers.js';
import { anyFileBeside, candidateNames, Configuration, Description } from './configuration.js';
import type { Dependency } from './dependencies.js';
import { listSources } from './list.js';
import { LakeQuery, queryLakefile } from './query.js';
import { lakefileIn } from './root.js';
import type { WorkspaceOptions } from './workspace.js';

/** Asks Lake which module each file is, once for all files. It asks again only for a file that it has not heard of. */
export class Describer {
  readonly query: LakeQuery;
  private readonly saved: SavedAnswer<{ asked: string[]; description: Description }>;
  private latest: { asked: Set<string>; configuration: Configuration } | undefined;

  constructor(
    private readonly options: WorkspaceOptions,
    private readonly toolchain: Toolchain,
    private readonly dependencies: Dependency[],
    /** Stands for all the lakefiles and manifests. */
    private readonly stamp: string,
  ) {
    this.query = new LakeQuery(options, toolchain, dependencies);
    this.saved = new SavedAnswer(options.stateDir, 'description');
  }

  async configurationFor(paths: string[]): Promise<Configuration> {
    const { root, untrusted } = this.options;
    if (!lakefileIn(root)) {
      const description = { packages: [], targets: [], modules: [], loose: { srcDir: root, options: {}, args: [] } };
      this.latest ??= { asked: new Set(), configuration: new Configuration(root, this.toolchain, [], description) };
      return this.latest.configuration;
    }
    const covers = (asked: Set<string>): boolean =>
      paths.every((path) => asked.has(path) || (asked.has(anyFileBeside(path)) && !existsSync(join(root, path))));
    if (this.latest && covers(this.latest.asked)) return this.latest.configuration;

    const { asked, description } = await this.saved.get(
      digest([root, untrusted, this.toolchain, this.stamp, queryLakefile()]),
      (answer) => covers(new Set(answer.asked)),
      async (last) => {
        const files = [...paths, ...(await listSources(root))];
        const folders = [...files, ...(last?.asked ?? [])].map(anyFileBeside);
        const asked = [...new Set([...files, ...folders])];
        return { asked, description: Description.parse(JSON.parse(await this.query.describe(candidateNames(asked)))) };
      },
    );
    const configuration = new Configuration(root, this.toolchain, this.dependencies, description);
    if (untrusted) configuration.checkReach();
    this.latest = { asked: new Set(asked), configuration };
    return configuration;
  }
}
