import { join } from 'node:path';
import type { Toolchain } from '../core/goal/workpiece.js';
import { readPin, satisfies } from '../tools/pin.js';
import { DEFAULT_TOOLCHAIN, hasPatchedKernel, isSupported, PATCHED_LEAN, requireSupported } from '../tools/version.js';
import {
  fault,
  ifNotInstalled,
  note,
  ok,
  versionOf,
  type Check,
  type CheckContext,
  type CheckResult,
} from './check.js';
import { selfTest } from './selfTest.js';

function versionIn({ tools }: CheckContext, toolchain: Toolchain, program: string): Promise<string> {
  const remedy = `Reinstall the toolchain in ${toolchain.prefix}.`;
  return versionOf(join(toolchain.prefix, 'bin', program), tools.leanEnv(toolchain), remedy);
}

export const checkLean: Check = async (context) => {
  const pin = await readPin(context.root);
  const toolchain = await context.tools.toolchain(context.root).catch(ifNotInstalled);
  const install = `\`elan toolchain install ${pin?.name ?? DEFAULT_TOOLCHAIN}\``;
  if (!toolchain) {
    return fault('Lean is not installed.', `Run ${install}, or let \`unsorry run\` install it (3 to 4 GB).`);
  }
  requireSupported(toolchain);
  await versionIn(context, toolchain, 'lean');
  const found = `Lean ${toolchain.version} in ${toolchain.prefix}`;
  if (!pin || satisfies(toolchain.version, pin)) return ok(found);
  return note(`${found}, but ${pin.file} asks for ${pin.name}.\nFor that version, install elan and run ${install}.`);
};

/** Runs a check only if there is a Lean to run it on. If there is none, `checkLean` says why. */
function withLean(check: (context: CheckContext, toolchain: Toolchain) => Promise<CheckResult> | CheckResult): Check {
  return async (context) => {
    const toolchain = await context.tools.toolchain(context.root).catch(() => undefined);
    return toolchain && isSupported(toolchain) ? check(context, toolchain) : note('Not checked: it needs Lean.');
  };
}

export const checkLake = withLean(async (context, toolchain) => ok(await versionIn(context, toolchain, 'lake')));

export const checkKernel = withLean((_, toolchain) => {
  if (hasPatchedKernel(toolchain)) return ok(`It has the soundness fixes of Lean ${PATCHED_LEAN}.`);
  return note(
    `The kernel of Lean ${toolchain.version} has soundness faults that a crafted inductive type can reach, so a reply may declare no new type.\nLean ${PATCHED_LEAN} mends them. To use it, install elan and put ${DEFAULT_TOOLCHAIN} in lean-toolchain.`,
  );
});

export const checkSelfTest = withLean(selfTest);
