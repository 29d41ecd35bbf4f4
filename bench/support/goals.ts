import { initQueue } from '../../src/queue/init.js';
import { renderGoal } from '../../src/records/goals.js';
import { folderOf, toolchain } from './measure.js';

const SHAPES: ((k: number) => string)[] = [
  (k) => `(a b : Nat) : a + b + ${k} = ${k} + b + a`,
  (k) => `(xs : List Nat) : (xs ++ [${k}]).length = xs.length + 1`,
  (k) => `(p q : Prop) (h : p ∧ q) : q ∧ p ∧ ${k} = ${k}`,
  (k) => `(a b : Int) (h : a < b) : a - ${k} ≤ b`,
  (k) => `(n : Nat) : min n ${k} ≤ max n ${k}`,
];

/** Easy goals of several kinds, no two alike. */
export const easyGoal = (k: number): string =>
  `theorem goal_${k} ${SHAPES[k % SHAPES.length]!(k + 1)} := by\n  sorry\n`;

export const times = <T>(count: number, make: (k: number) => T): T[] =>
  Array.from({ length: count }, (_, k) => make(k));

export const manyFiles = (count: number): string =>
  folderOf(Object.fromEntries(times(count, (k) => [`Goal${k}.lean`, easyGoal(k)])));

export const oneFile = (count: number): string => folderOf({ 'Goals.lean': times(count, easyGoal).join('\n') });

export function queue(count: number, goal = easyGoal): string {
  const root = folderOf({ 'README.md': '# A queue\n' });
  initQueue(root, toolchain);
  const files = times(count, (k) => {
    const [id, lean] = [`goal-${k}`, `goals/goal-${k}.lean`];
    const record = renderGoal({ id, src: 'README.md', lean, created: '2027-01-01T00:00:00Z' });
    return [
      [lean, goal(k)],
      [`goals/${id}.aisp`, record],
    ];
  });
  return folderOf(Object.fromEntries(files.flat()), root);
}
