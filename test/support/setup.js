import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { check } from '../../dist/cli/commands/check.js';
import { compiled } from '../../dist/lean/build.js';
import { PLUGIN } from '../../dist/lean/checker/plugin.js';
import { findTools } from '../../dist/tools/find.js';
import { postgresPrograms } from './postgres.js';

/** Installs what is missing and compiles the Lean programs once, where that can be seen, before any test starts. */
export default async function setup() {
  const report = (line) => console.error(line);
  const tools = findTools({ env: process.env, sandbox: true, report });
  const toolchain = await tools.toolchain(tmpdir());
  await tools.temporal();
  await postgresPrograms();
  const file = (name) => fileURLToPath(new URL(`../fixtures/gate/accept-term-mode/${name}.lean`, import.meta.url));
  await Promise.all([
    check(file('goal'), file('reply'), {}, { tools, report }),
    compiled(tools, toolchain, PLUGIN, report),
  ]);
}
