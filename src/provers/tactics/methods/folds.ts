import { fresh, partsOf, takenIn, variables, type GoalState } from '../term/goal.js';
import { print } from '../term/print.js';
import { distinct, mentions, type Term } from '../term/term.js';
import { byPosition, UNROLLING } from './foldInvariant.js';
import { isTagged, times, type Method, type ProofStep } from './method.js';

const foldsIn = (goal: GoalState): Term[] =>
  partsOf(goal, ({ head, args }) => /^(?:List|Array)\.foldl$/.test(head) && args.length > 2);

/** Inducts on a folded list from its far end, which makes the claim itself the invariant of the fold. */
function fromTheEnd(goal: GoalState, calls: Term[]): ProofStep[] {
  const taken = takenIn(goal);
  const inductions = variables(goal).flatMap(({ name, type }): ProofStep[] => {
    if (!['List', 'Array'].includes(type.head) || !calls.some(({ args }) => mentions(args[2]!, name))) return [];
    const reversed = fresh(taken, 'rev');
    const lines = [
      ...(type.head === 'Array' ? [`obtain ⟨${name}⟩ := ${name}`] : []),
      `obtain ⟨${reversed}, rfl⟩ : ∃ ${reversed}, ${name} = List.reverse ${reversed} := ⟨${name}.reverse, by simp⟩`,
      ...(type.head === 'Array' ? ["try simp only [List.foldl_toArray', List.mem_toArray] at *"] : []),
      `induction ${reversed} <;> try simp only [List.reverse_cons, ${UNROLLING}] at *`,
    ];
    return [{ tactic: lines.join('\n'), kind: 'move', tags: ['induction', 'fold'], cost: 1.04, childCost: 0 }];
  });
  const others = calls.filter(({ head, args }) => head === 'List.foldl' && args[2]!.form !== 'name');
  const generalisations = others.map(({ args }): ProofStep => {
    const tactic = `generalize ${print(args[2]!)} = ${fresh(taken, 'xs')} at *`;
    return {
      tactic,
      kind: 'move',
      tags: ['generalise'],
      cost: inductions.length > 0 ? 2 : 1.04,
      childCost: 0.2,
      risky: true,
    };
  });
  return [...inductions, ...generalisations];
}

/** After that induction, the fold so far is just some value that the hypothesis describes. */
export const foldedSoFar: Method = {
  cost: 0.1,
  propose({ goal, history }) {
    const calls = isTagged(history.at(-1), 'fold') ? foldsIn(goal) : [];
    const taken = takenIn(goal);
    const lists = distinct(calls.map(({ args }) => args[2]!).filter(({ head }) => head === 'List.reverse'));
    const lines = [
      ...calls.map((call) => `generalize ${print(call)} = ${fresh(taken, 'acc')} at *`),
      ...lists.map((list) => `generalize ${print(list)} = ${fresh(taken, 'init')} at *`),
    ];
    return lists.length > 0
      ? [{ tactic: lines.join('\n'), kind: 'move', tags: ['generalise'], cost: 0.1, childCost: -0.5 }]
      : [];
  },
};

export const folds: Method = {
  cost: 1.04,
  async propose(input) {
    const { goal, history, environment } = input;
    const calls = foldsIn(goal);
    if (times(history, 'induction') > 0) return [];
    const isWhole = calls.length === 1 && environment.isAboutPrograms && times(history, 'constructor', 'witness') === 0;
    const counted = isWhole ? await byPosition(input, calls[0]!) : [];
    const cost = counted.length > 0 || !environment.isAboutPrograms ? 2.5 : undefined;
    return [...counted, ...fromTheEnd(goal, calls).map((step) => (cost ? { ...step, cost, childCost: 1 } : step))];
  },
};
