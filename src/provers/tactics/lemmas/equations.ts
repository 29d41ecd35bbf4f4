import type { FunctionDefinition } from '../environment/definitions.js';
import { print } from '../term/print.js';
import { named, numeral, operator, same, substitute, type Term } from '../term/term.js';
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

/** Of a function that gives one of a list's numbers: that it does, and that this is the least or the greatest. */
function extremes({ call, result, parameters }: FunctionDefinition, observers: Observers): Conjecture[][] {
  const list = parameters.find(({ type }) => type.head === 'List' && type.args[0] && same(type.args[0], result));
  if (!list || !['Nat', 'Int'].includes(result.head)) return [];
  const starts = parameters.filter(({ type }) => same(type, result)).map(({ name }) => named(name));
  const all = starts.reduceRight((rest, start) => operator('::', start, rest), named(list.name));
  const any = observers.extra(result);
  const bounds = [operator('≤', call, any), operator('≤', any, call)].map((bound) => ({
    label: 'bound',
    claim: {
      form: 'binder' as const,
      head: '∀',
      bound: { name: any.head, bracket: '(' },
      args: [result, operator('→', operator('∈', any, all), bound)],
    },
  }));
  return [[{ label: 'mem', claim: operator('∈', call, all) }], bounds];
}

/**
 * Laws of the usual shapes, in groups of which at most one is wanted: an accumulator comes out, the function goes
 * through a join, it undoes itself, or it picks an extreme.
 */
export function laws(subject: FunctionDefinition, observers: Observers, joins: boolean): Conjecture[][] {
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
  groups.push(...extremes(subject, observers));
  return groups.filter((group) => group.length > 0);
}
