import { findTools } from '../../src/tools/find.js';
import { scratch } from './scratch.js';

export const tools = findTools({ env: process.env, sandbox: true, report: () => {} });

const root = scratch();
export const toolchain = await tools.toolchain(root);

/** A file outside any project. */
export function leanFile(text, overrides = {}) {
  return {
    text,
    path: 'Goal.lean',
    module: 'Goal',
    root,
    toolchain,
    searchPath: [],
    options: {},
    dynlibs: [],
    plugins: [],
    ownRoots: ['Goal'],
    stamp: '',
    untrusted: false,
    ...overrides,
  };
}

/** The last open declaration of a text, or the named one, made ready for a prover or the gate. */
export async function workpiece(gate, text, { name = undefined, ...overrides } = {}) {
  const file = leanFile(text, overrides);
  const { declarations } = await gate.survey(file);
  const target = declarations.findLast((declaration) => name === undefined || declaration.name === name);
  if (!target) throw new Error(`No open declaration in:\n${text}`);
  return { file, target, premises: [], ancestors: [] };
}
