import { apply, binder, named, numeral, operator, substitute, type Term } from '../term/term.js';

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

const [a, b, x, y] = [...'abxy'].map(named) as [Term, Term, Term, Term];
const pairwiseBy = (relation: string): Term =>
  apply('List.Pairwise', binder('fun', 'x', named('N'), binder('fun', 'y', named('N'), operator(relation, x, y))), a);

const TABLE: [term: Term, type: string, run: Component['run']][] = [
  [apply('List.length', a), 'List E → Nat', (a: List) => a.length],
  [apply('List.sum', a), 'List N → N', (a: List) => a.reduce((sum, item) => sum + item, 0)],
  [apply('List.count', a, b), 'E → List E → Nat', (a: number, b: List) => b.filter((item) => item === a).length],
  [apply('List.countP', a, b), 'Test E → List E → Nat', (a: Test, b: List) => b.filter(a).length],
  [operator('++', a, b), 'List E → List E → List E', (a: List, b: List) => [...a, ...b]],
  [operator('::', a, b), 'E → List E → List E', (a: number, b: List) => [a, ...b]],
  [apply('List.reverse', a), 'List E → List E', (a: List) => a.toReversed()],
  [apply('List.tail', a), 'List E → List E', (a: List) => a.slice(1)],
  [apply('List.dropLast', a), 'List E → List E', (a: List) => a.slice(0, -1)],
  [apply('List.take', a, b), 'Nat → List E → List E', (a: number, b: List) => b.slice(0, a)],
  [apply('List.drop', a, b), 'Nat → List E → List E', (a: number, b: List) => b.slice(a)],
  [apply('List.erase', a, b), 'List E → E → List E', (a: List, b: number) => a.filter((_, at) => at !== a.indexOf(b))],
  [apply('List.filter', a, b), 'Test E → List E → List E', (a: Test, b: List) => b.filter(a)],
  [
    apply('List.filter', apply('bne', a), b),
    'E → List E → List E',
    (a: number, b: List) => b.filter((item) => item !== a),
  ],
  [apply('List.takeWhile', a, b), 'Test E → List E → List E', (a: Test, b: List) => b.slice(0, upTo(b, a))],
  [apply('List.dropWhile', a, b), 'Test E → List E → List E', (a: Test, b: List) => b.slice(upTo(b, a))],
  [apply('List.replicate', a, b), 'Nat → E → List E', (a: number, b: number) => Array<number>(Math.min(a, 99)).fill(b)],
  [apply('List.flatten', a), 'List List E → List E', (a: List[]) => a.flat()],
  [apply('Array.toList', a), 'Array E → List E', (a: List) => a],
  [operator('∈', a, b), 'E → List E → Prop', (a: number, b: List) => b.includes(a)],
  [apply('List.Perm', a, b), 'List E → List E → Prop', (a: List, b: List) => sorted(a) === sorted(b)],
  [apply('List.Nodup', a), 'List E → Prop', (a: List) => new Set(a).size === a.length],
  [pairwiseBy('≤'), 'List N → Prop', (a: List) => pairwise(a, (x, y) => x <= y)],
  [pairwiseBy('<'), 'List N → Prop', (a: List) => pairwise(a, (x, y) => x < y)],
  [pairwiseBy('≥'), 'List N → Prop', (a: List) => pairwise(a, (x, y) => x >= y)],
  [operator('=', apply('List.all', a, b), named('true')), 'List E → Test E → Prop', (a: List, b: Test) => a.every(b)],
  [operator('=', apply('List.any', a, b), named('true')), 'List E → Test E → Prop', (a: List, b: Test) => a.some(b)],
  [operator('=', a, b), 'List E → List E → Prop', (a: List, b: List) => a.join() === b.join()],
  [operator('=', a, b), 'N → N → Prop', (a: number, b: number) => a === b],
  [operator('≤', a, b), 'N → N → Prop', (a: number, b: number) => a <= b],
  [operator('<', a, b), 'N → N → Prop', (a: number, b: number) => a < b],
  [operator('=', operator('%', a, numeral(2)), numeral(0)), 'N → Prop', (a: number) => a % 2 === 0],
  [operator('¬', a), 'Prop → Prop', (a: boolean) => !a],
  [operator('+', a, b), 'N → N → N', (a: number, b: number) => a + b],
  [operator('*', a, b), 'N → N → N', (a: number, b: number) => a * b],
  [operator('-', a, b), 'Nat → Nat → Nat', (a: number, b: number) => Math.max(a - b, 0)],
  [operator('-', a, b), 'Int → Int → Int', (a: number, b: number) => a - b],
  [operator('^', a, b), 'N → Nat → N', (a: number, b: number) => a ** b],
  [operator('^', numeral(2), a), 'Nat → Nat', (a: number) => 2 ** a],
  [operator('+', a, numeral(1)), 'N → N', (a: number) => a + 1],
  [operator('/', a, numeral(2)), 'N → N', (a: number) => Math.floor(a / 2)],
  [apply('min', a, b), 'N → N → N', Math.min],
  [apply('max', a, b), 'N → N → N', Math.max],
  [
    apply('Nat.gcd', a, b),
    'Nat → Nat → Nat',
    function gcd(a: number, b: number): number {
      return b > 0 && a < Infinity ? gcd(b, a % b) : a;
    },
  ],
];

/** The library's functions over these types of element. */
export function componentsOver(elements: string[]): Component[] {
  return TABLE.flatMap(([term, type, run]) => {
    const numbers = ['Nat', 'Int'];
    const choices = /\bE\b/.test(type) ? elements : /\bN\b/.test(type) ? numbers : [''];
    return choices.map((choice) => {
      const takes = type.replace(/\b[EN]\b/g, choice).split(' → ');
      return {
        term: substitute(term, named('N'), named(choice)),
        takes: takes.slice(0, -1),
        gives: takes.at(-1)!,
        run,
      };
    });
  });
}
