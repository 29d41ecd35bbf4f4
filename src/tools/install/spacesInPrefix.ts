import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import writeFileAtomic from 'write-file-atomic';

const WRAPPER = 'bin/cc-with-spaces';

/** Joins the arguments that `leanc` cuts apart at the prefix's spaces. */
const SCRIPT = `#!/bin/bash
prefix=$(<"$0.prefix")
IFS=$'\\037'
all="$*"
cut=\${prefix// /$IFS}
all=\${all//"$cut"/"$prefix"}
set -f
exec "$prefix/bin/cc" $all
`;

/** Conda writes its prefix unquoted into GCC's specs and Lean's link flags, so neither works where that has a space. */
export async function fixSpacesInPrefix(prefix: string): Promise<void> {
  if (!prefix.includes(' ')) return;
  for (const specs of await glob('lib/gcc/*/*/*specs', { cwd: prefix, absolute: true })) {
    const text = await readFile(specs, 'utf8');
    await writeFileAtomic(specs, text.split(prefix).join(prefix.replaceAll(' ', '\\ ')));
  }
  await writeFile(join(prefix, `${WRAPPER}.prefix`), prefix);
  await writeFile(join(prefix, WRAPPER), SCRIPT, { mode: 0o755 });
}

export function compilerEnv(prefix: string): Record<string, string> {
  const wrapper = join(prefix, WRAPPER);
  return existsSync(wrapper) ? { LEAN_CC: wrapper } : {};
}
