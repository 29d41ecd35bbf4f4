import type { LoopVariable } from '../lemmas/candidates.js';
import { invariantsOf } from '../lemmas/invariants.js';
import { fresh, isIndexing, takenIn, variables, type GoalState } from '../term/goal.js';
import { argument, print } from '../term/print.js';
import { apply, mentions, named, numeral, operator, substitute, subterms, valueOf, type Term } from '../term/term.js';
import type { MethodInput, ProofStep } from './method.js';

export const UNROLLING = 'List.foldl_append, List.foldl_cons, List.foldl_nil';

/** A folded list, seen by position. */
interface IndexedList {
  /** What the loop's index starts at. */
  first: Term;
  length: Term;
  prefix: (size: Term) => Term;
  /** Says that a prefix is the one before and one element more. */
  grows: string;
  /** Proves that the longest prefix is the list. */
  whole: string;
}

/** Nothing where induction from the list's end will do, as the claim and the start know nothing of positions. */
function indexedListOf(goal: GoalState, [, start, list]: [Term, Term, Term], bound: string): IndexedList | undefined {
  if (/^List\.range'?$/.test(list.head) && list.args.length <= 2) {
    const [first, length] = list.args.length === 1 ? [numeral(0), list.args[0]!] : (list.args as [Term, Term]);
    const grows = list.args.length === 1 ? 'List.range_succ' : "List.range'_1_concat";
    return { first, length, prefix: (size) => ({ ...list, args: list.args.with(-1, size) }), grows, whole: 'rfl' };
  }
  const peeks = variables(goal).some(({ name }) => mentions(list, name) && mentions(start, name));
  if (!peeks && !subterms(goal.target).some(isIndexing)) return undefined;
  return {
    first: numeral(0),
    length: apply('List.length', list),
    prefix: (size) => apply('List.take', size, list),
    grows: `List.take_succ_eq_append_getElem ${bound}`,
    whole: '(congrArg _ List.take_length.symm)',
  };
}

/** Proves a claim about a fold from what holds at each position, which is found by running the fold. */
export async function byPosition({ goal, environment }: MethodInput, call: Term): Promise<ProofStep[]> {
  const [step, start, list] = call.args as [Term, Term, Term];
  const taken = takenIn(goal);
  const [count, index, sofar, inv, bound] = ['k', 'i', 'acc', 'inv', 'le'].map((base) =>
    fresh(taken, base),
  ) as string[];
  const indexed = call.head === 'List.foldl' && step.head === 'fun' && indexedListOf(goal, [step, start, list], bound!);
  if (!indexed) return [];
  const { first, length, prefix, grows, whole } = indexed;
  const type = step.args[0]!;
  const partial = print(apply(call.head, step, start, prefix(named(count!))));
  const position = valueOf(first) === 0n ? named(count!) : operator('+', first, named(count!));
  const state: LoopVariable[] = [
    { name: index!, type: named('Nat'), role: 'data', start: numeral(valueOf(first) ?? 0), changes: true },
    { name: sofar!, type, role: 'data', start, changes: true },
  ];
  const found = await invariantsOf(
    environment,
    goal,
    { call, result: type, claim: goal.target, state },
    (row) =>
      `(List.range (${argument(length)} + 1)).all fun ${count} => let ${index} : Nat := ${print(position)}; ` +
      `let ${sofar} := ${partial}; dbgTrace (toString ${row}) fun _ => true`,
  );
  const invariants = found?.invariants.filter((each) => mentions(each, sofar!)) ?? [];
  if (invariants.length === 0) return [];
  const all = invariants.reduceRight((rest, each) => operator('∧', each, rest));
  // This leaves three goals: one turn of the fold, the claim from the invariant, and the invariant at the start.
  const lines = [
    `have ${inv} : ∀ ${count}, ${count} ≤ ${print(length)} → ∀ ${sofar},`,
    `    ${sofar} = ${partial} →`,
    `    ${print(substitute(all, named(index!), position))} := ?_`,
    `replace ${inv} := ${inv} _ (Nat.le_refl _) _ ${whole}`,
    `generalize ${print(call)} = ${sofar} at *`,
    'rotate_left',
    `rintro ${count} ${bound} _ rfl`,
    `induction ${count}`,
    'rotate_left',
    `rename_i ${count} ih`,
    'replace ih := ih (by omega)',
    `simp only [${grows}, ${UNROLLING}]`,
    `generalize ${partial} = ${sofar} at *`,
  ];
  return [
    {
      tactic: lines.join('\n'),
      kind: 'move',
      tags: ['induction', 'invariant', 'fold'],
      cost: 1.04,
      childCost: -1.2,
      seconds: 1.5,
    },
  ];
}
