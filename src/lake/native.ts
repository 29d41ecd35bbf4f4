import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { hasCode } from '../core/errors.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { isWithin } from '../tools/files.js';
import type { Configuration } from './configuration.js';

const Setup = z.object({
  dynlibs: z.array(z.string()),
  plugins: z.array(z.union([z.string(), z.object({ path: z.string() }).transform(({ path }) => path)])),
});

/**
 * The dependencies' native libraries that Lake loaded when it last built this module, without which their `@[extern]`
 * functions cannot run. The project's own are left out: they may be stale, and the interpreter stands in for them.
 */
export function nativeLibraries(configuration: Configuration, name: string[]): Pick<LeanFile, 'dynlibs' | 'plugins'> {
  const { dependencies, project } = configuration;
  if (!project) return { dynlibs: [], plugins: [] };
  const wanted = (path: string): boolean =>
    !isWithin(project.buildDir, path) && dependencies.some(({ folder }) => isWithin(folder, path)) && existsSync(path);
  try {
    const setup = Setup.parse(JSON.parse(readFileSync(`${join(project.irDir, ...name)}.setup.json`, 'utf8')));
    return { dynlibs: setup.dynlibs.filter(wanted), plugins: setup.plugins.filter(wanted) };
  } catch (error) {
    // Lake has not built it, is writing it, or is a version that keeps no such record or another kind.
    if (!hasCode(error, 'ENOENT', 'ENOTDIR') && !(error instanceof SyntaxError || error instanceof z.ZodError))
      throw error;
    return { dynlibs: [], plugins: [] };
  }
}
