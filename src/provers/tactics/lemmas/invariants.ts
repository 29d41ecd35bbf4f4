import type { Unfoldable } from '../knowledge/functions.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { bounded, evaluate, Trials } from '../refute/evaluate.js';
import { hypotheses, variables, type Goal, type Local } from '../term/goal.js';
import { parsePrefix } from '../term/parse.js';
import { argument, print } from '../term/print.js';
import {
  apply,
  chain,
  closedSubterms,
  distinct,
  mentions,
  named,
  numeral,
  operator,
  replaceWords,
  same,
  sides,
  substitute,
  valueOf,
  type Term,
} from '../term/term.js';
import { linearRelation } from './relations.js';
import { rowTerm, Table, type Feature } from './table.js';

const TRIALS = 100;
const MAX_CANDIDATES = 24;

/** One call of a loop, with a variable of its own for each parameter. */
export interface Loop {
  unfoldable: Unfoldable;
  call: Term;
  /** In the order of the call's arguments. */
  state: Local[];
  /** What is to be shown of the call. */
  claim: Term;
}

function measures(locals: Local[]): Feature[] {
  return locals.flatMap(({ name, type }) => {
    const size = { List: 'List.length', Array: 'Array.size' }[type.head];
    const isNumber = type.head === 'Nat' || type.head === 'Int';
    return size || isNumber ? { kind: 'number' as const, term: size ? apply(size, named(name)) : named(name) } : [];
  });
}

/** Every recursive call has, in this place, a bare name that is the same each time. */
function isPassedOn({ name, body }: Unfoldable, place: number): boolean {
  const calls = print(body).split(`${name} `).slice(1);
  const given = calls.map((rest) => parsePrefix(`f ${rest}`).args[place]);
  return given.every((arg) => arg?.form === 'name' && arg.head === given[0]!.head);
}

/** The claim's parts with the loop's state in place of its result, and its quantifiers cut off at the loop's index. */
function candidates(goal: Goal, { unfoldable, call, state, claim }: Loop): Term[] {
  const partial = state.filter(({ type }) => same(type, unfoldable.result));
  const sofar = (term: Term): Term[] =>
    (mentions(term, call.head) ? partial.map(({ name }) => substitute(term, call, named(name))) : [term]).filter(
      (part) => !mentions(part, call.head),
    );
  const indexes = state
    .filter(({ type }, at) => type.head === 'Nat' && !isPassedOn(unfoldable, at))
    .map(({ name }) => named(name));
  const countsUp = (index: Term): boolean =>
    valueOf(call.args[state.findIndex(({ name }) => name === index.head)]!) !== undefined;
  const quantified = closedSubterms(claim).filter(
    ({ head, args }) => (head === '∀' || head === '∃') && args[0]!.head === 'Nat',
  );
  const cut = quantified.flatMap((whole) => {
    const [type, body] = whole.args as [Term, Term];
    const bound = named(whole.bound!.name);
    const [guard, rest] = sides(body, '→', '∧') ?? [];
    const open = guard && rest && mentions(guard, call.head) ? rest : body;
    return sofar(whole.head === '∃' ? operator('¬', open) : open).flatMap((each) =>
      indexes.map((index) => ({
        ...whole,
        head: '∀',
        args: [type, operator('→', countsUp(index) ? operator('<', bound, index) : operator('≤', index, bound), each)],
      })),
    );
  });
  // A search that is known to succeed has not yet passed what it is looking for.
  const ahead = variables(goal)
    .filter(({ type }) => type.head === 'Nat')
    .flatMap(({ name }) => indexes.map((index) => operator('≤', index, named(name))));
  const parts = chain(claim, '∧')
    .filter((part) => mentions(part, call.head))
    .flatMap(sofar);
  return distinct([...parts, ...cut, ...ahead]).slice(0, MAX_CANDIDATES);
}

/** Runs a copy of the loop that prints the features each time round. */
async function observe(knowledge: Knowledge, goal: Goal, loop: Loop, features: Feature[]): Promise<Table | undefined> {
  const { unfoldable, call, state } = loop;
  const trials = await Trials.over(knowledge, goal.locals, TRIALS, true);
  if (!trials) return undefined;
  const renamed = new Map(unfoldable.call.args.map(({ head }, at) => [head, state[at]!.name])).set(
    unfoldable.name,
    'watched',
  );
  const body = replaceWords(print(unfoldable.body), (word) => renamed.get(word));
  const binders = state.map(({ name, type }) => `(${name} : ${print(type)})`).join(' ');
  const row = rowTerm(features.map((feature) => ({ ...feature, term: bounded(feature.term) })));
  const run =
    `(let rec watched ${binders} : ${print(unfoldable.result)} := dbgTrace (toString ${row}) fun _ => (${body}); ` +
    `ptrAddrUnsafe (watched ${call.args.map(argument).join(' ')}) == 0)`;
  const given = hypotheses(goal).filter(({ type }) => !mentions(type, call.head));
  const guarded = given.reduceRight(
    (inner, { name, type }) => `if ${name} : ${print(bounded(type))} then ${inner} else false`,
    run,
  );
  const definition = `unsafe def watch_loop := ${trials.each('countP', trials.concrete(guarded))}\n`;
  return Table.read(features, await evaluate(knowledge, 'watch_loop', definition));
}

/** The parameters that a loop changes, and what holds of them every time round, on every trial. */
export async function invariantsOf(
  knowledge: Knowledge,
  goal: Goal,
  loop: Loop,
): Promise<{ changing: Local[]; invariants: Term[] } | undefined> {
  const { state, call } = loop;
  const truth = (term: Term): Feature => ({ kind: 'truth', term });
  const comparable = state.filter(({ role, type }) => role === 'data' && type.head !== '→');
  const unchanged = comparable.map((local) =>
    truth(operator('=', named(local.name), call.args[state.indexOf(local)]!)),
  );
  const [claims, fixed] = [candidates(goal, loop).map(truth), measures(variables(goal))];
  const table = await observe(knowledge, goal, loop, [...unchanged, ...claims, ...fixed, ...measures(state)]);
  if (!table) return undefined;
  const changing = comparable.filter((_, at) => !table.always(unchanged[at]!));
  const moving = measures(changing);
  const linear = moving.flatMap((subject, at) => {
    const equation = linearRelation(table, subject, [...moving.slice(0, at), ...fixed], false);
    if (equation) return equation;
    const start = valueOf(call.args[state.findIndex(({ name }) => name === subject.term.head)] ?? named('')) ?? 0n;
    const floor =
      start > 0n && Math.min(...table.column(subject)) >= start ? [operator('≤', numeral(start), subject.term)] : [];
    const isSigned = ({ term }: Feature): boolean =>
      [...state, ...goal.locals].some(({ name, type }) => name === term.head && type.head === 'Int');
    const below = fixed.filter(
      (limit) =>
        isSigned(limit) === isSigned(subject) &&
        table.column(subject).every((value, row) => value <= table.column(limit)[row]!),
    );
    return [...floor, ...below.map((limit) => operator('≤', subject.term, limit.term))];
  });
  const usesOnlyChanging = (term: Term): boolean =>
    state.every((local) => changing.includes(local) || !mentions(term, local.name));
  const holding = claims.filter((claim) => table.always(claim) && usesOnlyChanging(claim.term)).map(({ term }) => term);
  return { changing, invariants: distinct([...linear, ...holding]) };
}
