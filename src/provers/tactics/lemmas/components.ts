import { parse } from '../term/parse.js';
import type { Term } from '../term/term.js';

/** A number, a truth, a list or array of values, or a predicate. */
export type Value = number | boolean | Value[] | ((item: number) => boolean);

/** A function of Lean's library, with its twin. In its types `E` is any element, and `N` is `Nat` or `Int`. */
export interface Component {
  /** Its arguments are `a`, `b` and `c`. */
  term: Term;
  takes: string[];
  gives: string;
  run: (...args: never[]) => Value;
}

type List = number[];
type Test = (item: number) => boolean;

const pairwise = (list: List, test: (a: number, b: number) => boolean): boolean =>
  list.every((a, at) => list.slice(at + 1).every((b) => test(a, b)));
const upTo = (list: List, test: Test): number => [...list.map(test), false].indexOf(false);
const sorted = (list: List): string => list.toSorted().join();

const TABLE: [term: string, type: string, run: Component['run']][] = [
  ['List.length a', 'List E → Nat', (a: List) => a.length],
  ['List.sum a', 'List N → N', (a: List) => a.reduce((sum, item) => sum + item, 0)],
  ['List.count a b', 'E → List E → Nat', (a: number, b: List) => b.filter((item) => item === a).length],
  ['List.countP a b', 'Test E → List E → Nat', (a: Test, b: List) => b.filter(a).length],
  ['a ++ b', 'List E → List E → List E', (a: List, b: List) => [...a, ...b]],
  ['a :: b', 'E → List E → List E', (a: number, b: List) => [a, ...b]],
  ['List.reverse a', 'List E → List E', (a: List) => a.toReversed()],
  ['List.tail a', 'List E → List E', (a: List) => a.slice(1)],
  ['List.dropLast a', 'List E → List E', (a: List) => a.slice(0, -1)],
  ['List.take a b', 'Nat → List E → List E', (a: number, b: List) => b.slice(0, a)],
  ['List.drop a b', 'Nat → List E → List E', (a: number, b: List) => b.slice(a)],
  ['List.erase a b', 'List E → E → List E', (a: List, b: number) => a.filter((_, at) => at !== a.indexOf(b))],
  ['List.filter a b', 'Test E → List E → List E', (a: Test, b: List) => b.filter(a)],
  ['List.filter (bne a) b', 'E → List E → List E', (a: number, b: List) => b.filter((item) => item !== a)],
  ['List.takeWhile a b', 'Test E → List E → List E', (a: Test, b: List) => b.slice(0, upTo(b, a))],
  ['List.dropWhile a b', 'Test E → List E → List E', (a: Test, b: List) => b.slice(upTo(b, a))],
  ['List.replicate a b', 'Nat → E → List E', (a: number, b: number) => Array<number>(Math.min(a, 99)).fill(b)],
  ['List.flatten a', 'List List E → List E', (a: List[]) => a.flat()],
  ['Array.toList a', 'Array E → List E', (a: List) => a],
  ['a ∈ b', 'E → List E → Prop', (a: number, b: List) => b.includes(a)],
  ['List.Perm a b', 'List E → List E → Prop', (a: List, b: List) => sorted(a) === sorted(b)],
  ['List.Nodup a', 'List E → Prop', (a: List) => new Set(a).size === a.length],
  ['List.Pairwise (fun (x y : N) => x ≤ y) a', 'List N → Prop', (a: List) => pairwise(a, (x, y) => x <= y)],
  ['List.Pairwise (fun (x y : N) => x < y) a', 'List N → Prop', (a: List) => pairwise(a, (x, y) => x < y)],
  ['List.Pairwise (fun (x y : N) => x ≥ y) a', 'List N → Prop', (a: List) => pairwise(a, (x, y) => x >= y)],
  ['List.all a b = true', 'List E → Test E → Prop', (a: List, b: Test) => a.every(b)],
  ['List.any a b = true', 'List E → Test E → Prop', (a: List, b: Test) => a.some(b)],
  ['a = b', 'List E → List E → Prop', (a: List, b: List) => a.join() === b.join()],
  ['a = b', 'N → N → Prop', (a: number, b: number) => a === b],
  ['a ≤ b', 'N → N → Prop', (a: number, b: number) => a <= b],
  ['a < b', 'N → N → Prop', (a: number, b: number) => a < b],
  ['a % 2 = 0', 'N → Prop', (a: number) => a % 2 === 0],
  ['¬a', 'Prop → Prop', (a: boolean) => !a],
  ['a + b', 'N → N → N', (a: number, b: number) => a + b],
  ['a * b', 'N → N → N', (a: number, b: number) => a * b],
  ['a - b', 'Nat → Nat → Nat', (a: number, b: number) => Math.max(a - b, 0)],
  ['a - b', 'Int → Int → Int', (a: number, b: number) => a - b],
  ['a ^ b', 'N → Nat → N', (a: number, b: number) => a ** b],
  ['2 ^ a', 'Nat → Nat', (a: number) => 2 ** a],
  ['a + 1', 'N → N', (a: number) => a + 1],
  ['a / 2', 'N → N', (a: number) => Math.floor(a / 2)],
  ['min a b', 'N → N → N', Math.min],
  ['max a b', 'N → N → N', Math.max],
  [
    'Nat.gcd a b',
    'Nat → Nat → Nat',
    function gcd(a: number, b: number): number {
      return b > 0 && a < Infinity ? gcd(b, a % b) : a;
    },
  ],
];

/** The library's functions over these types of element. */
export function componentsOver(elements: string[]): Component[] {
  return TABLE.flatMap(([text, type, run]) => {
    const numbers = ['Nat', 'Int'];
    const choices = /\bE\b/.test(type) ? elements : /\bN\b/.test(type) ? numbers : [''];
    return choices.map((choice) => {
      const takes = type.replace(/\b[EN]\b/g, choice).split(' → ');
      return { term: parse(text.replace(/\bN\b/, choice)), takes: takes.slice(0, -1), gives: takes.at(-1)!, run };
    });
  });
}
