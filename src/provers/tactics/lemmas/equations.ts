import type { Unfoldable } from '../knowledge/functions.js';
import { partsOf, type Goal } from '../term/goal.js';
import { print } from '../term/print.js';
import { apply, named, numeral, operator, same, substitute, type Term } from '../term/term.js';
import type { Observers } from './observers.js';

export interface Conjecture {
  /** Goes into the lemma's name. */
  label: string;
  claim: Term;
}

/** How values of a type are joined, and the value that changes nothing. */
function monoids(type: Term): { join: string; unit: Term }[] {
  if (type.head === 'List' || type.head === 'Array')
    return [{ join: '++', unit: named(type.head === 'List' ? '[]' : '#[]') }];
  if (type.head === 'Bool')
    return [
      { join: '&&', unit: named('true') },
      { join: '||', unit: named('false') },
    ];
  if (type.head !== 'Nat' && type.head !== 'Int') return [];
  return [
    { join: '+', unit: numeral(0, type.head) },
    { join: '*', unit: numeral(1, type.head) },
  ];
}

/**
 * Laws of the usual shapes, in groups of which at most one is wanted: an accumulator comes out, the function goes
 * through a join, it undoes itself, or it only reorders.
 */
export function laws(subject: Unfoldable, observers: Observers, goal: Goal, joins: boolean): Conjecture[][] {
  const { call, result, parameters } = subject;
  const given = parameters.filter(({ name, role }) => role === 'data' && call.args.some(({ head }) => head === name));
  const at = (name: string, value: Term): Term => substitute(call, named(name), value);
  const bothWays = (label: string, left: Term, join: string, a: Term, b: Term): Conjecture[] =>
    [operator(join, a, b), operator(join, b, a)].map((right) => ({ label, claim: operator('=', left, right) }));
  const groups = given.flatMap(({ name, type }) => {
    const self = named(name);
    const keepsType = print(type) === print(result);
    const accumulates = keepsType && given.length > 1;
    const joined = joins && type.head === 'List';
    const more = joined ? observers.extra(type) : self;
    return [
      accumulates ? monoids(type).flatMap(({ join, unit }) => bothWays(name, call, join, at(name, unit), self)) : [],
      joined
        ? monoids(result).flatMap(({ join }) =>
            bothWays('append', at(name, operator('++', self, more)), join, call, at(name, more)),
          )
        : [],
      keepsType && given.length === 1 && type.head !== 'Nat'
        ? [{ label: 'twice', claim: operator('=', at(name, call), self) }]
        : [],
    ];
  });
  const lists = given.filter(({ type }) => same(type, result)).map(({ name }) => named(name));
  if (
    result.head === 'List' &&
    lists.length > 0 &&
    partsOf(goal, ({ head }) => /^List\.(?:Perm|isPerm)$/.test(head)).length > 0
  ) {
    const all = lists.reduce((a, b) => operator('++', a, b));
    const added = given
      .filter(({ type }) => same(type, result.args[0]!))
      .map(({ name }) => operator('::', named(name), all));
    groups.push([all, ...added].map((other) => ({ label: 'perm', claim: apply('List.Perm', call, other) })));
  }
  return groups.filter((group) => group.length > 0);
}
