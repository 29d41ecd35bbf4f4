import type { GoalState } from '../term/goal.js';
import { leaves } from '../term/print.js';
import { ASCRIPTION, sides, type Term } from '../term/term.js';

export type NumberType = 'Nat' | 'Int' | 'Rat';

const NATURAL = /^(?:Nat\.\w+|Int\.(?:gcd|lcm|natAbs|toNat)|Rat\.den|\w+\.(?:length|size|count|countP|toNat|val))$/;

function typeOfLeaf(leaf: Term, goal: GoalState): string | undefined {
  if (leaf.form === 'number') return leaf.type;
  if (leaf.head === ASCRIPTION) return leaf.args[1]!.head;
  if (NATURAL.test(leaf.head)) return 'Nat';
  let type = goal.locals.find(({ name }) => name === leaf.head)?.type;
  for (let count = leaf.args.length; type && count > 0; count--) type = sides(type, '→')?.[1];
  return type?.head;
}

/** The type of an arithmetic expression, or of the two sides of a relation. */
export function numberType(term: Term, goal: GoalState): NumberType | undefined {
  const type = leaves(term)
    .map((leaf) => typeOfLeaf(leaf, goal))
    .find(Boolean);
  return type === 'Nat' || type === 'Int' || type === 'Rat' ? type : undefined;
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
