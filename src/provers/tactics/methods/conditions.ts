import { fresh, partsOf, takenIn, variables } from '../term/goal.js';
import { print } from '../term/print.js';
import { apply, distinct, named, operator, same, sides, type Term } from '../term/term.js';
import { hintsFor } from './hints.js';
import { times, withList, type Method, type ProofStep } from './method.js';

const FINITE = ['Bool', 'Option'];
const MAX_TESTS = 3;

/** Splits on what a list function would ask of a list's head: a predicate's verdict, or a comparison. */
export const conditions: Method = {
  cost: 1.25,
  async propose({ goal, history, environment }) {
    if (times(history, 'test') > 1) return [];
    const locals = variables(goal);
    const functions = locals.filter(({ type }) => FINITE.includes(sides(type, '→')?.[1].head ?? ''));
    const isLocal = (term: Term): boolean => locals.some(({ name }) => term.form === 'name' && name === term.head);
    const heads = partsOf(goal, ({ head, args }) => (head === '::' || head === 'Option.some') && isLocal(args[0]!)).map(
      ({ args }) => locals.find(({ name }) => name === args[0]!.head)!,
    );
    const compares = goal.locals.some(({ type }) => type.head === 'BEq');
    const wanted = [
      ...partsOf(goal, ({ head, args }) => args.length === 1 && functions.some(({ name }) => name === head)),
      ...partsOf(goal, ({ head }) => head.startsWith('bif ')).map(({ args }) => args[0]!),
      ...heads.flatMap(({ name, type }) => [
        ...functions.filter((each) => same(each.type.args[0]!, type)).map((each) => apply(each.name, named(name))),
        ...locals
          .filter((other) => compares && other.name !== name && same(other.type, type))
          .map((other) => operator('==', named(name), named(other.name))),
      ]),
    ];
    const settled = goal.locals.flatMap(({ type }) => (type.head === '¬' ? type.args[0]! : type).args.slice(0, 1));
    const tests = distinct(wanted)
      .filter((test) => !settled.some((term) => same(term, test)))
      .slice(0, MAX_TESTS);
    if (tests.length === 0) return [];
    const taken = takenIn(goal);
    const splits = tests.map((test) => `cases ${fresh(taken, 'h')} : ${print(test)}`);
    const { simp } = await hintsFor(environment, goal);
    // These are the equations that the library keeps from `simp`, since they branch.
    const names = (await environment.libraryFunctionsOf(goal)).map(({ name }) => name);
    const equations = await environment.premises.existing(names, ['_cons']);
    const closer = withList('simp_all', [...simp, ...equations, ...environment.erasures]);
    const cost = times(history, 'induction', 'cases', 'test') > 0 ? 1.25 : 2.5;
    return [
      { tactic: `${splits.join(' <;> ')} <;> ${closer}`, kind: 'closer', cost },
      ...splits.map((tactic, at): ProofStep => ({
        tactic,
        kind: 'move',
        tags: ['test'],
        cost: cost + 0.8 + 0.3 * at,
        childCost: 0.8,
      })),
    ];
  },
};
