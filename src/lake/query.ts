import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Toolchain } from '../core/goal/workpiece.js';
import { isWithin } from '../tools/files.js';
import { withLock } from '../tools/lock.js';
import { packageFile } from '../tools/packageFile.js';
import type { Dependency } from './dependencies.js';
import { mirrorBuild, mirrorSources, visibleEntries } from './mirror.js';
import { lakefileIn } from './root.js';
import { readOutput, runLake } from './runLake.js';
import type { WorkspaceOptions } from './workspace.js';

export const queryLakefile = (): string => readFileSync(packageFile('lake/Query.lean'), 'utf8');

/** A package's build folder, with the stamp of what is in it. */
export interface BuildFolder {
  folder: string;
  buildDir: string;
  stamp: string;
}

const PROJECT = 'unsorryProject';

/** Puts questions to the scripts of `lake/Query.lean`, in a workspace that mirrors the project and its dependencies. */
export class LakeQuery {
  private readonly packages: Dependency[];

  constructor(
    private readonly options: WorkspaceOptions,
    private readonly toolchain: Toolchain,
    dependencies: Dependency[],
  ) {
    this.packages = [{ name: PROJECT, folder: options.root, lakefile: lakefileIn(options.root) }, ...dependencies];
  }

  /** Lake's answer, with each path into a mirror turned into the real one. */
  async describe(names: string[][]): Promise<string> {
    const answer = await this.ask('describe', names, []);
    return this.withRealPaths('describe', answer, (path) => JSON.stringify(path).slice(1, -1));
  }

  /** Those of the modules that Lake finds up to date, without building anything. */
  async current(names: string[][], builds: BuildFolder[]): Promise<{ names: string[][]; isWhole: boolean }> {
    const lines = (await this.ask('current', names, builds)).split('\n').slice(0, -1);
    const answers = lines.map((line) => JSON.parse(line) as string[] | null);
    return { names: answers.filter((name) => name !== null), isWhole: answers.at(-1) === null };
  }

  /** Where a package's mirror is while Lake looks at its build. */
  mirrorOf(folder: string): string {
    return join(this.workspace('current'), 'packages', String(this.packages.findIndex((one) => one.folder === folder)));
  }

  /** An untrusted workspace is wiped before each run. That must not take restored modules, so each script has its own. */
  private workspace(script: string): string {
    const { stateDir, untrusted } = this.options;
    mkdirSync(join(stateDir, 'lake'), { recursive: true });
    return join(realpathSync(join(stateDir, 'lake')), untrusted ? script : 'workspace');
  }

  private withRealPaths(script: string, text: string, spell = (path: string): string => path): string {
    const [first, ...rest] = text.split(spell(join(this.workspace(script), 'packages/')));
    const real = (index: string): string => spell(this.packages[Number(index)]?.folder ?? index);
    return first + rest.map((part) => part.replace(/^\d+/, real)).join('');
  }

  /** A stranger's lakefile sees the dependencies' sources, and nothing of the project's folder, which may hold keys. */
  private entriesOf(folder: string): string[] {
    const { root, untrusted } = this.options;
    if (!untrusted) return visibleEntries(folder);
    if (realpathSync(folder) === realpathSync(root)) return [];
    return visibleEntries(folder).filter((name) => {
      const path = join(realpathSync(folder), name);
      const entry = lstatSync(path);
      const isSource = entry.isDirectory() || (entry.isFile() && /\.lean$|^lean-toolchain$/.test(name));
      return isSource && !isWithin(path, realpathSync(root));
    });
  }

  /**
   * Every package is required by path, so Lake neither fetches nor checks out, and an absent one is made empty. Gives the
   * paths that the links lead to.
   */
  private writeWorkspace(cwd: string): string[] {
    const readable: string[] = [];
    const packages = this.packages.map(({ name, folder, lakefile }, index) => {
      const dir = `packages/${index}`;
      if (lakefile) {
        const entries = this.entriesOf(folder);
        mirrorSources(join(cwd, dir), folder, lakefile, entries);
        readable.push(...entries.map((entry) => join(folder, entry)));
      } else {
        rmSync(join(cwd, dir), { recursive: true, force: true });
        mkdirSync(join(cwd, dir), { recursive: true });
        writeFileSync(join(cwd, dir, 'lakefile.toml'), `name = ${JSON.stringify(name)}`);
      }
      return { type: 'path', name, dir, inherited: index > 0, configFile: lakefile ?? 'lakefile.toml' };
    });
    const manifest = {
      version: '1.1.0',
      name: 'unsorryQuery',
      lakeDir: '.lake',
      packagesDir: '.lake/packages',
      packages,
    };
    writeFileSync(join(cwd, 'lake-manifest.json'), JSON.stringify(manifest));
    writeFileSync(join(cwd, 'lakefile.lean'), queryLakefile());
    return readable;
  }

  /** Lake gets the artifacts of the user's cache without its index, so it restores only what a build's traces name. */
  private linkArtifacts(cwd: string): string[] {
    const { tools, root, untrusted } = this.options;
    const caches = [...tools.lakeCaches(this.toolchain), ...(untrusted ? [] : [join(root, '.lake/cache')])];
    const artifacts = caches.map((cache) => join(cache, 'artifacts')).find((path) => existsSync(path));
    rmSync(join(cwd, '.cache'), { recursive: true, force: true });
    if (!artifacts) return [];
    mkdirSync(join(cwd, '.cache'));
    symlinkSync(artifacts, join(cwd, '.cache/artifacts'));
    return [artifacts];
  }

  private ask(script: string, names: string[][], builds: BuildFolder[]): Promise<string> {
    const cwd = this.workspace(script);
    return withLock(`${cwd}.lock`, async () => {
      rmSync(this.options.untrusted ? cwd : join(cwd, 'answer.json'), { recursive: true, force: true });
      const readable = [...this.writeWorkspace(cwd), ...builds.map(({ buildDir }) => buildDir)];
      for (const { folder, buildDir, stamp } of builds) mirrorBuild(this.mirrorOf(folder), folder, buildDir, stamp);
      if (builds.length > 0) readable.push(...this.linkArtifacts(cwd));
      writeFileSync(join(cwd, 'question.json'), JSON.stringify(names));
      const withRealPaths = (text: string): string =>
        this.withRealPaths(
          script,
          text.replace(/(?<=\s)(\.\/)*(?=packages\/\d)/g, () => `${cwd}/`),
        ).replaceAll(PROJECT, 'the project');
      await runLake(this.options, this.toolchain, cwd, ['run', script], { readable, withRealPaths });
      return readOutput(join(cwd, 'answer.json'));
    });
  }
}
