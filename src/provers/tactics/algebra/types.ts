import type { GoalState, Local } from '../term/goal.js';
import { leaves } from '../term/print.js';
import { ASCRIPTION, type Term } from '../term/term.js';

/** `Nat`, `Int`, or a type in which nothing need lie next to zero: `Rat`, `Real`, or a variable that is a ring. */
export type NumberType = string;

const NUMBERS = ['Nat', 'Int', 'Rat', 'Real', 'Complex'];
const RINGS = ['Field', 'CommRing', 'LinearOrderedField', 'LinearOrderedCommRing'];

export const isDense = (type: NumberType): boolean => type !== 'Nat' && type !== 'Int';

export function isNumberType(type: string, goal: GoalState): boolean {
  const isRing = ({ role, type: { head, args } }: Local): boolean =>
    role === 'instance' && RINGS.includes(head) && args[0]?.head === type;
  return NUMBERS.includes(type) || goal.locals.some(isRing);
}

/** The type of an arithmetic expression, or of the two sides of a relation. */
export function numberType(term: Term, goal: GoalState): NumberType | undefined {
  const type = leaves(term)
    .map((leaf) => leaf.type ?? goal.locals.find(({ name }) => name === leaf.head)?.type.head)
    .find(Boolean);
  return type && isNumberType(type, goal) ? type : undefined;
}

export function isWhole(term: Term, goal: GoalState): boolean {
  return ['Nat', 'Int'].includes(numberType(term, goal) ?? '');
}

/** What stands under `(↑x : Int)`. */
export function uncast(term: Term): Term | undefined {
  return term.head === ASCRIPTION && term.args[0]!.head === '↑' ? term.args[0]!.args[0] : undefined;
}

export function gcd(a: bigint, b: bigint): bigint {
  return b === 0n ? (a < 0n ? -a : a) : gcd(b, a % b);
}

export const lcm = (a: bigint, b: bigint): bigint => (a / gcd(a, b)) * b;

export const range = (count: number): number[] => Array.from({ length: Math.max(count, 0) }, (_, at) => at);

/** Every way to take one item from each list, the last list varying fastest. */
export function* tuples<T>(lists: T[][]): Generator<T[]> {
  const [first, ...rest] = lists;
  if (!first) yield [];
  else for (const item of first) for (const others of tuples(rest)) yield [item, ...others];
}
