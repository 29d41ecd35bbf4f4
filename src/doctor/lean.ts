import { join } from 'node:path';
import type { Toolchain } from '../core/goal/workpiece.js';
import { readPin, satisfies } from '../tools/pin.js';
import { DEFAULT_TOOLCHAIN, hasPatchedKernel, PATCHED_LEAN, requireSupported } from '../tools/version.js';
import { fault, note, ok, present, versionOf, type Examine, type Patient } from './finding.js';

function versionIn({ tools }: Patient, toolchain: Toolchain, program: string): Promise<string> {
  const remedy = `Reinstall the toolchain in ${toolchain.prefix}.`;
  return versionOf(join(toolchain.prefix, 'bin', program), tools.leanEnv(toolchain), remedy);
}

export const examineLean: Examine = async (patient) => {
  const pin = await readPin(patient.root);
  const toolchain = await present(patient.tools.toolchain(patient.root));
  const install = `\`elan toolchain install ${pin?.name ?? DEFAULT_TOOLCHAIN}\``;
  if (!toolchain) {
    return fault('Lean is not installed.', `Run ${install}, or let \`unsorry run\` install it (3 to 4 GB).`);
  }
  requireSupported(toolchain);
  await versionIn(patient, toolchain, 'lean');
  const found = `Lean ${toolchain.version} in ${toolchain.prefix}`;
  if (!pin || satisfies(toolchain.version, pin)) return ok(found);
  return note(`${found}, but ${pin.file} asks for ${pin.name}.\nFor that version, install elan and run ${install}.`);
};

export const examineKernel: Examine = async (patient) => {
  const toolchain = await patient.tools.toolchain(patient.root).catch(() => undefined);
  if (!toolchain) return note('Not checked: it comes with Lean.');
  if (hasPatchedKernel(toolchain)) return ok(`It has the soundness fixes of Lean ${PATCHED_LEAN}.`);
  return note(
    `The kernel of Lean ${toolchain.version} has soundness faults that a crafted inductive type can reach, so a reply may declare no new type.\nLean ${PATCHED_LEAN} mends them. To use it, install elan and put ${DEFAULT_TOOLCHAIN} in lean-toolchain.`,
  );
};

export const examineLake: Examine = async (patient) => {
  const toolchain = await patient.tools.toolchain(patient.root).catch(() => undefined);
  if (!toolchain) return note('Not checked: Lake comes with Lean.');
  return ok(await versionIn(patient, toolchain, 'lake'));
};
