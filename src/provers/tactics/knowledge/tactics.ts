import { headerKey } from '../../../core/header.js';
import { settingKey } from '../../../lean/launch.js';
import type { Lab } from '../search/lab.js';

/** Tactics that only newer toolchains or other packages have, each as a use that parses where it exists. */
const OPTIONAL = [
  'grind',
  'omega',
  'fun_induction f',
  'fun_cases f',
  'exact?',
  'bv_omega',
  'aesop',
  'tauto',
  'ring',
  'ring_nf',
  'linarith',
  'nlinarith',
  'positivity',
  'norm_num',
  'field_simp',
  'gcongr',
];

/** The optional tactics that the file's imports lack. Lean is asked once for each set of imports. */
export async function missingTactics(lab: Lab): Promise<Set<string>> {
  const { file } = lab.piece;
  const lines = [...OPTIONAL, 'no_such_tactic'].map((use) => `example : True := by first | exact True.intro | ${use}\n`);
  const diagnostics = await lab.ask(lines.join(''), 10, settingKey(file) + headerKey(file.text));
  const unknown = diagnostics.filter(({ message }) => message.startsWith('unknown tactic'));
  // The answer may have come from another file, so lines count from that of a tactic that nobody has.
  const last = unknown.at(-1)?.line ?? 0;
  const missing = OPTIONAL.filter((_, at) => unknown.some(({ line }) => line === last - OPTIONAL.length + at));
  return new Set(missing.map((use) => use.split(' ')[0]!));
}
