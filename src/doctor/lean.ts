import { join } from 'node:path';
import type { Toolchain } from '../core/workpiece.js';
import { alreadyInstalled, defaultName, findElan, isProxy } from '../tools/elan.js';
import { onPath } from '../tools/host.js';
import { installed } from '../tools/install/once.js';
import { readPin, satisfies, type Pin } from '../tools/pin.js';
import { toolchainAt, toolchainOf } from '../tools/prefix.js';
import { DEFAULT_LEAN } from '../tools/version.js';
import { fault, note, ok, versionOf, type Examine, type Patient } from './finding.js';

const wanted = (pin: Pin | undefined): string => pin?.name ?? `leanprover/lean4:v${DEFAULT_LEAN}`;

/** The toolchain that a run would use. Nothing where it would first install one. */
async function presentToolchain(patient: Patient, pin: Pin | undefined): Promise<Toolchain | undefined> {
  const lean = await onPath(patient, 'lean');
  const own = lean && !isProxy(lean) ? await toolchainOf(patient, lean) : undefined;
  if (own && (!pin || satisfies(own.version, pin))) return own;
  const elan = await findElan(patient);
  if (elan) return (await alreadyInstalled(elan, pin?.name ?? (await defaultName(elan)) ?? wanted(pin))) ?? own;
  const cached = installed(patient, 'lean4');
  return own ?? (cached === undefined ? undefined : toolchainAt(cached));
}

function versionIn({ tools }: Patient, toolchain: Toolchain, program: string): Promise<string> {
  const remedy = `Reinstall the toolchain in ${toolchain.prefix}.`;
  return versionOf(join(toolchain.prefix, 'bin', program), tools.leanEnv(toolchain), remedy);
}

export const examineLean: Examine = async (patient) => {
  const pin = await readPin(patient.root);
  const toolchain = await presentToolchain(patient, pin);
  const install = `\`elan toolchain install ${wanted(pin)}\``;
  if (!toolchain) {
    return fault('Lean is not installed.', `Run ${install}, or let \`unsorry run\` install it (3 to 4 GB).`);
  }
  await versionIn(patient, toolchain, 'lean');
  const found = `Lean ${toolchain.version} in ${toolchain.prefix}`;
  if (!pin || satisfies(toolchain.version, pin)) return ok(found);
  return note(`${found}, but ${pin.file} asks for ${pin.name}.\nFor that version, install elan and run ${install}.`);
};

export const examineLake: Examine = async (patient) => {
  const toolchain = await presentToolchain(patient, await readPin(patient.root)).catch(() => undefined);
  if (!toolchain) return note('Not checked: Lake comes with Lean.');
  return ok(await versionIn(patient, toolchain, 'lake'));
};
