import { renderGoal } from '../../src/records/goals.js';
import { initQueue } from '../../src/queue/init.js';
import { toolchain } from './lean.js';
import { scratch, writeFiles } from './scratch.js';

export const easy = (name, n = 1) => `theorem ${name} (n : Nat) : n + ${n} = ${n} + n := by\n  sorry\n`;
/** Neither provable, refutable nor splittable. */
export const hard = (name) => `opaque Secret_${name} : Prop\n\ntheorem ${name} : Secret_${name} := by\n  sorry\n`;
export const halfEasy = (name) =>
  `opaque Secret_${name} : Prop\n\ntheorem ${name} (n : Nat) : n + 2 = 2 + n ∧ Secret_${name} := by\n  sorry\n`;

/** The files of goals that are given by id as their Lean text, or as `[text, affinity]`. */
export function goalFiles(goals) {
  const files = Object.entries(goals).flatMap(([id, goal]) => {
    const [text, affinity] = [goal].flat();
    const record = renderGoal({ id, src: 'README.md', lean: `goals/${id}.lean`, created: '2027-01-01T00:00:00Z' });
    return [
      [`goals/${id}.lean`, text],
      [`goals/${id}.aisp`, affinity === undefined ? record : record.replace(/sha≜∅/, `$&; aff≜${affinity}`)],
    ];
  });
  return Object.fromEntries(files);
}

export function queueOf(goals) {
  const root = scratch({ 'README.md': '# A queue\n' });
  initQueue(root, toolchain);
  writeFiles(root, goalFiles(goals));
  return root;
}

export const field = (record, name) => new RegExp(`[{;\\s]${name}≜([^;}\\n]*)`).exec(record)?.[1];

/** The goal and outcome of each run record among these files, oldest first. */
export function runsIn(files) {
  const records = Object.entries(files).flatMap(([path, text]) => (path.startsWith('proof-runs/') ? [text] : []));
  records.sort((a, b) => field(a, 'id').localeCompare(field(b, 'id')));
  return records.map((record) => `${field(record, 'goal')} ${field(record, 'outcome')}`);
}
