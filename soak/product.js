import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));

/** Each takes one guard out, to show that the soak notices. */
export const MUTATIONS = {
  fencing: ['board/tasks/tasks.js', 'seen?.token === ticket.token', 'seen'],
  'dead-session': [
    'sweeps/proofs/session.js',
    'const lease =',
    "return { verdict: 'holds', evidence: '' };\nconst lease =",
  ],
};

/** A copy of the build, which a rebuild meanwhile cannot disturb. */
export function copyProduct(folder, without) {
  mkdirSync(folder);
  for (const name of ['dist', 'audit', 'package.json'])
    cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  if (without) {
    const [file, before, after] = MUTATIONS[without];
    const path = join(folder, 'dist', file);
    const text = readFileSync(path, 'utf8');
    if (!text.includes(before)) throw new Error(`dist/${file} has no "${before}" to patch.`);
    writeFileSync(path, text.replace(before, after));
  }
  // The bundled command has its own copy of the patched module.
  const bin = join(folder, 'dist/cli', without ? 'start.js' : 'main.js');
  return { bin, load: (path) => import(pathToFileURL(join(folder, 'dist', path))) };
}
