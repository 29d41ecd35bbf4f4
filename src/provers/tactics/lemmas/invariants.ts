import type { LeanEnvironment } from '../environment/index.js';
import { bounded, evaluate, Trials } from '../refute/evaluate.js';
import { hypotheses, variables, type GoalState, type Local } from '../term/goal.js';
import { print } from '../term/print.js';
import { apply, distinct, mentions, named, numeral, operator, same, valueOf, type Term } from '../term/term.js';
import { candidates, type LoopVariable, type Loop } from './candidates.js';
import { linearRelation } from './relations.js';
import { rowTerm, Table, type Feature } from './table.js';

/** Few trials may meet the hypotheses. */
const TRIALS = { drawn: 900, run: 70 };

/** A Lean term that runs the loop and is `true`, and each time round prints `row`, which mentions the state. */
export type Tracer = (row: string) => string;

function measures(locals: Local[]): Feature[] {
  return locals.flatMap(({ name, type }) => {
    const size = { List: 'List.length', Array: 'Array.size' }[type.head];
    const isNumber = type.head === 'Nat' || type.head === 'Int';
    return size || isNumber ? { kind: 'number' as const, term: size ? apply(size, named(name)) : named(name) } : [];
  });
}

async function observe(
  environment: LeanEnvironment,
  goal: GoalState,
  { call }: Loop,
  trace: Tracer,
  features: Feature[],
): Promise<Table | undefined> {
  const trials = await Trials.over(environment, goal.locals, TRIALS.drawn, true);
  if (!trials) return undefined;
  const row = rowTerm(features.map((feature) => ({ ...feature, term: bounded(feature.term) })));
  const given = hypotheses(goal).filter(({ type }) => !mentions(type, call.head));
  const guarded = given.reduceRight(
    (inner, { name, type }) => `if ${name} : ${print(bounded(type))} then ${inner} else runs_left`,
    `runs_left - (${trace(row)}).toNat`,
  );
  const definition = `unsafe def watch_loop := ${trials.each(`foldr (init := ${TRIALS.run})`, `fun (runs_left : Nat) => if runs_left = 0 then 0 else ${trials.concrete(guarded)}`)}\n`;
  return Table.read(features, await evaluate(environment, 'watch_loop', definition));
}

/** The variables that a loop changes, and what holds of them every time round, on every trial. */
export async function invariantsOf(
  environment: LeanEnvironment,
  goal: GoalState,
  loop: Loop,
  trace: Tracer,
): Promise<{ changing: LoopVariable[]; invariants: Term[] } | undefined> {
  const { state } = loop;
  const truth = (term: Term): Feature => ({ kind: 'truth', term });
  const comparable = state.filter(({ role, type, changes }) => changes && role === 'data' && type.head !== '→');
  const unchanged = comparable.map(({ name, start }) => truth(operator('=', named(name), start)));
  const [guesses, fixed] = [candidates(goal, loop), measures(variables(goal))];
  const claims = distinct(guesses.map(({ claim }) => claim)).map(truth);
  const table = await observe(environment, goal, loop, trace, [
    ...unchanged,
    ...claims,
    ...fixed,
    ...measures(comparable),
  ]);
  if (!table) return undefined;
  const changing = comparable.filter((_, at) => !table.always(unchanged[at]!));
  const moving = measures(changing);
  const isBelow = (a: Feature, b: Feature): boolean =>
    table.column(a).every((value, row) => value <= table.column(b)[row]!);
  const linear = moving.flatMap((subject, at) => {
    const equation = linearRelation(table, subject, [...moving.slice(0, at), ...fixed], false);
    if (equation) return equation;
    const own = state.find(({ name }) => name === subject.term.head);
    const start = (own && valueOf(own.start)) ?? 0n;
    const floor =
      start > 0n && Math.min(...table.column(subject)) >= start ? [operator('≤', numeral(start), subject.term)] : [];
    const isSigned = ({ term }: Feature): boolean =>
      [...state, ...goal.locals].some(({ name, type }) => name === term.head && type.head === 'Int');
    const below = [...fixed, ...moving.filter((other) => other !== subject)].filter(
      (limit) =>
        own &&
        isSigned(limit) === isSigned(subject) &&
        isBelow(subject, limit) &&
        // Between two variables of the state, only the ends of a shrinking range are compared.
        (fixed.includes(limit) ||
          state.some(({ name, start }) => name === limit.term.head && valueOf(start) === undefined)),
    );
    const isLoose = (limit: Feature): boolean =>
      below.some((other) => fixed.includes(other) && isBelow(other, limit) && !isBelow(limit, other));
    return [
      ...floor,
      ...below.filter((limit) => !isLoose(limit)).map((limit) => operator('≤', subject.term, limit.term)),
    ];
  });
  const usesOnlyChanging = (term: Term): boolean =>
    changing.some(({ name }) => mentions(term, name)) &&
    state.every((local) => changing.includes(local) || !mentions(term, local.name));
  const holding = claims.filter((claim) => table.always(claim) && usesOnlyChanging(claim.term)).map(({ term }) => term);
  const holds = (term: Term): boolean => holding.some((other) => same(other, term));
  const needed = guesses
    .filter(({ claim, weakens }) => holds(claim) && !weakens?.some(holds))
    .map(({ claim }) => claim);
  return { changing, invariants: distinct([...linear, ...needed]) };
}
