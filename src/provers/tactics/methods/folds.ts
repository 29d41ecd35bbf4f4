import type { Loop } from '../lemmas/candidates.js';
import { invariantsOf } from '../lemmas/invariants.js';
import { fresh, partsOf, takenIn, variables, type Goal } from '../term/goal.js';
import { argument, print } from '../term/print.js';
import { apply, distinct, mentions, named, numeral, operator, substitute, valueOf, type Term } from '../term/term.js';
import { times, type Method, type Scene, type Step } from './method.js';

const UNROLLING = 'List.foldl_append, List.foldl_cons, List.foldl_nil';

const foldsIn = (goal: Goal): Term[] =>
  partsOf(goal, ({ head, args }) => /^(?:List|Array)\.foldl$/.test(head) && args.length > 2);

/** Inducts on a folded list from its far end, which makes the claim itself the invariant of the fold. */
function fromTheEnd(goal: Goal, calls: Term[]): Step[] {
  const taken = takenIn(goal);
  const inductions = variables(goal).flatMap(({ name, type }): Step[] => {
    if (!['List', 'Array'].includes(type.head) || !calls.some(({ args }) => mentions(args[2]!, name))) return [];
    const reversed = fresh(taken, 'rev');
    const lines = [
      ...(type.head === 'Array' ? [`obtain ⟨${name}⟩ := ${name}`] : []),
      `obtain ⟨${reversed}, rfl⟩ : ∃ ${reversed}, ${name} = List.reverse ${reversed} := ⟨${name}.reverse, by simp⟩`,
      ...(type.head === 'Array' ? ["try simp only [List.foldl_toArray', List.mem_toArray] at *"] : []),
      `induction ${reversed} <;> try simp only [List.reverse_cons, ${UNROLLING}] at *`,
    ];
    return [{ tactic: lines.join('\n'), kind: 'move', cost: 1.04, toll: 0 }];
  });
  const others = calls.filter(({ head, args }) => head === 'List.foldl' && args[2]!.form !== 'name');
  const generalisations = others.map(({ args }): Step => {
    const tactic = `generalize ${print(args[2]!)} = ${fresh(taken, 'xs')} at *`;
    return { tactic, kind: 'move', cost: inductions.length > 0 ? 2 : 1.04, toll: 0.2, risky: true };
  });
  return [...inductions, ...generalisations];
}

/** After that induction, the fold so far is just some value that the hypothesis describes. */
export const foldedSoFar: Method = {
  cost: 0.1,
  propose({ goal, history }) {
    const calls = history.at(-1)?.includes(UNROLLING) ? foldsIn(goal) : [];
    const taken = takenIn(goal);
    const lists = distinct(calls.map(({ args }) => args[2]!).filter(({ head }) => head === 'List.reverse'));
    const lines = [
      ...calls.map((call) => `generalize ${print(call)} = ${fresh(taken, 'acc')} at *`),
      ...lists.map((list) => `generalize ${print(list)} = ${fresh(taken, 'init')} at *`),
    ];
    return lists.length > 0 ? [{ tactic: lines.join('\n'), kind: 'move', cost: 0.1, toll: -0.5 }] : [];
  },
};

/** Proves a claim about a fold over a range from an invariant, which is found by running the fold. */
async function overRange({ goal, knowledge }: Scene, call: Term): Promise<Step[]> {
  const [step, start, range] = call.args as [Term, Term, Term];
  const type = step.head === 'fun' ? step.args[0]! : undefined;
  if (!type || !/^List\.range'?$/.test(range.head) || range.args.length > 2) return [];
  const taken = takenIn(goal);
  const [count, index, sofar, inv] = ['k', 'i', 'acc', 'inv'].map((base) => fresh(taken, base)) as string[];
  const [first, length] = range.args.length === 1 ? [numeral(0), range.args[0]!] : (range.args as [Term, Term]);
  const upTo = (size: Term): Term => apply(call.head, step, start, { ...range, args: range.args.with(-1, size) });
  const position = valueOf(first) === 0n ? named(count!) : operator('+', first, named(count!));
  const loop: Loop = {
    call,
    result: type,
    claim: goal.target,
    state: [
      {
        name: index!,
        type: named('Nat'),
        role: 'data',
        start: valueOf(first) === undefined ? numeral(0) : first,
        changes: true,
      },
      { name: sofar!, type, role: 'data', start, changes: true },
    ],
  };
  const found = await invariantsOf(
    knowledge,
    goal,
    loop,
    (row) =>
      `(List.range (${argument(length)} + 1)).all fun ${count} => let ${index} : Nat := ${print(position)}; ` +
      `let ${sofar} := ${print(upTo(named(count!)))}; dbgTrace (toString ${row}) fun _ => true`,
  );
  const invariants = found?.invariants.filter((each) => mentions(each, sofar!)) ?? [];
  if (invariants.length === 0) return [];
  const invariant = substitute(
    invariants.reduceRight((rest, each) => operator('∧', each, rest)),
    named(index!),
    position,
  );
  const unrolled = range.args.length === 1 ? 'List.range_succ' : "List.range'_1_concat";
  // This leaves three goals: the claim from the invariant, the invariant at the start, and one turn of the fold.
  const lines = [
    `have ${inv} : ∀ ${count}, ${count} ≤ ${print(length)} → ∀ ${sofar},`,
    `    ${sofar} = ${print(upTo(named(count!)))} →`,
    `    ${print(invariant)} := ?_`,
    `replace ${inv} := ${inv} _ (Nat.le_refl _) _ rfl`,
    `generalize ${print(call)} = ${sofar} at *`,
    'rotate_left',
    `rintro ${count} ${fresh(taken, 'le')} _ rfl`,
    `induction ${count}`,
    'rotate_left',
    `rename_i ${count} ih`,
    'replace ih := ih (by omega)',
    `simp only [${unrolled}, ${UNROLLING}]`,
    `generalize ${print(upTo(named(count!)))} = ${sofar} at *`,
  ];
  return [{ tactic: lines.join('\n'), kind: 'move', cost: 1.04, toll: -1.2, seconds: 1.5 }];
}

export const folds: Method = {
  cost: 1.04,
  async propose(scene) {
    const { goal, history, knowledge } = scene;
    const calls = foldsIn(goal);
    if (times(history, /induction /) > 0) return [];
    const ranged =
      calls.length === 1 && times(history, /^constructor|^refine|^simp_all/) === 0
        ? await overRange(scene, calls[0]!)
        : [];
    const steps = ranged.length > 0 ? ranged : fromTheEnd(goal, calls);
    return knowledge.isAboutPrograms ? steps : steps.map((step) => ({ ...step, cost: 2.5, toll: 1 }));
  },
};
