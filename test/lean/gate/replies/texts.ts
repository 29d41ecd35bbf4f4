export const HEAD = 'theorem goal (n : Nat) : n + 1 = 1 + n';
export const GOAL = `${HEAD} := by\n  sorry\n`;
export const by = (script) => `${HEAD} := by\n  ${script}\n`;
export const PROVED = by('omega');
export const MARK = 'IO.FS.writeFile "marker.txt" ""';

/** A text with `?` for its hole, as the goal and as the reply. */
export const fill = (text, proof, added = '') => [text.replaceAll('?', 'sorry'), added + text.replaceAll('?', proof)];
/** The usual goal between other commands, and a reply that adds some above it. */
export const around = (before, added, after) => [
  `${before}\n${GOAL}${after}`,
  `${before}\n${added}\n${PROVED}${after}`,
];
export const withLean = (script, before = '') => [
  `import Lean\n${before}\n${GOAL}`,
  `import Lean\n${before}\n${by(script)}`,
];
