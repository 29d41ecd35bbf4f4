import type { SearchSession } from '../search/session.js';

const parses = (use: string): string => `_root_.True := by first | exact _root_.True.intro | ${use}`;

/**
 * The tactics that only newer toolchains or other packages have, each with an example that checks where it exists.
 * `grind` and `omega` must do some work, since a file can have their syntax and lack their lemmas.
 */
const OPTIONAL = new Map([
  ['grind', '∀ a b : _root_.Nat, a < b → b ≠ a + 0 := by grind'],
  ['omega', '∀ a b : _root_.Nat, a < b → b ≠ a + 0 := by omega'],
  ['fun_induction', parses('fun_induction f')],
  ['fun_cases', parses('fun_cases f')],
  ['interval_cases', parses('interval_cases n')],
  ['fin_cases', parses('fin_cases n')],
  ['push_neg', parses('push_neg')],
  ...'exact? bv_omega aesop tauto ring ring_nf linarith nlinarith positivity norm_num field_simp gcongr group abel noncomm_ring order bound zify'
    .split(' ')
    .map((name): [string, string] => [name, parses(name)]),
]);

/** The optional tactics that the file's imports lack. Lean is asked once for each set of imports. */
export async function missingTactics(session: SearchSession): Promise<Set<string>> {
  const examples = [...OPTIONAL.values()].map((example) => `example : ${example}\n`);
  const diagnostics = await session.ask(`#print "tactics"\n${examples.join('')}`, 10, session.imports);
  // The answer may have come from another file, so lines count from the first message.
  const first = (diagnostics[0]?.line ?? 0) + 1;
  const refused = new Set(diagnostics.filter(({ severity }) => severity === 'error').map(({ line }) => line - first));
  return new Set([...OPTIONAL.keys()].filter((_, at) => refused.has(at)));
}
