import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { lakefileIn } from '../lake/root.js';
import { isFolder } from '../tools/files.js';

/** Whether a folder is a queue repository: it has goal records, or the folders of a queue that has none yet. */
export function isQueue(root: string): boolean {
  const goals = join(root, 'goals');
  if (!isFolder(goals)) return false;
  return isFolder(join(root, 'library/index')) || readdirSync(goals).some((name) => name.endsWith('.aisp'));
}

/** `autoImplicit` stays at Lean's default, so that a file which compiles by itself can be added. */
const LAKEFILE = `name = "queue"
defaultTargets = ["UnsorryLibrary", "UnsorryGoals"]

[[lean_lib]]
name = "UnsorryLibrary"
srcDir = "library"
globs = ["Unsorry.+"]

[[lean_lib]]
name = "UnsorryGoals"
globs = ["goals.+"]
`;

/** Makes an empty queue, and gives the paths that it wrote. It writes over nothing, and can be repeated. */
export function initQueue(root: string, toolchain: Pick<Toolchain, 'version'>): string[] {
  if (existsSync(root) && !isFolder(root)) throw new UsageError(`${root} is not a folder. Give a new or empty one.`);
  const lakefile = lakefileIn(root);
  if (lakefile && !isQueue(root)) {
    throw new UsageError(
      `${root} is a Lake project already. Run \`unsorry run\` on it, or give a new folder for the queue.`,
    );
  }
  // Git keeps no empty folder, and Lake needs those of both libraries.
  const files = Object.entries({
    'goals/.gitkeep': '',
    'library/index/.gitkeep': '',
    'library/Unsorry/.gitkeep': '',
    '.gitignore': '.lake/\n',
    'lean-toolchain': `leanprover/lean4:v${toolchain.version}\n`,
    [lakefile ?? 'lakefile.toml']: LAKEFILE,
  }).filter(([path]) => !existsSync(join(root, path.replace('/.gitkeep', ''))));
  for (const [path, text] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { flag: 'wx' });
  }
  return files.map(([path]) => path);
}
