import { fresh, partsOf, takenIn, variables } from '../term/goal.js';
import { mentions } from '../term/term.js';
import { times, type Method, type Step } from './method.js';

const UNROLLING = 'List.reverse_cons, List.foldl_append, List.foldl_cons, List.foldl_nil, List.mem_toArray';

/** Inducts on a folded list from its far end, which makes the claim itself the invariant of the fold. */
export const folds: Method = {
  cost: 1.35,
  propose({ goal, history }) {
    if (times(history, /induction /) > 0) return [];
    const calls = partsOf(goal, ({ head }) => /^(?:List|Array)\.foldl$/.test(head));
    const taken = takenIn(goal);
    return variables(goal).flatMap(({ name, type }): Step[] => {
      if (!['List', 'Array'].includes(type.head) || !calls.some(({ args }) => args[2] && mentions(args[2], name)))
        return [];
      const reversed = fresh(taken, 'rev');
      const lines = [
        ...(type.head === 'Array' ? [`obtain ⟨${name}⟩ := ${name}`] : []),
        `obtain ⟨${reversed}, rfl⟩ : ∃ ${reversed}, ${name} = List.reverse ${reversed} := ⟨${name}.reverse, by simp⟩`,
        ...(type.head === 'Array' ? ["try simp only [List.foldl_toArray'] at *"] : []),
        `induction ${reversed} <;> try simp only [${UNROLLING}] at *`,
      ];
      return [{ tactic: lines.join('\n'), kind: 'move', cost: 1.35, toll: 0.3 }];
    });
  },
};
