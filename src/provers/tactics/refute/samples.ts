import type { LeanEnvironment } from '../environment/index.js';
import { print } from '../term/print.js';
import { named, sides, substitute, valueOf, type Term } from '../term/term.js';

const POOL = 14;
const NATURALS = ['0', '1', '2', '3', '4', '5', '6', '7', '10', '12'];
const MACHINE = ['0', '1', '2', '3', '127', '128', '255'];
const ATOMS: Record<string, string[]> = {
  Nat: NATURALS,
  Int: ['0', '1', '-1', '2', '3', '-2', '4', '5', '-3', '10', '-7'],
  Rat: ['0', '1', '-1', '2', '1 / 2', '3', '-2', '-1 / 3', '3 / 2'],
  Bool: ['false', 'true'],
  Unit: ['()'],
  Char: ["'a'", "'b'", "'A'", "'0'", "' '", "'z'"],
  String: ['""', '"a"', '"ab"', '"aa"', '"ba"', '"aba"', '"A1 b"', '"Zz,0."'],
  ...Object.fromEntries(
    ['8', '16', '32', '64'].flatMap((bits) => [`UInt${bits}`, `Int${bits}`].map((name) => [name, MACHINE])),
  ),
};
/** Lists, as indexes into their elements' samples: short, with repeats, in order and out of it. */
const SHAPES = [
  '',
  '0',
  '1',
  '01',
  '10',
  '11',
  '2',
  '12',
  '012',
  '210',
  '101',
  '021',
  '0113',
  '3120',
  '22',
  '1202',
  '8',
  '194',
];

/** Predicates on numbers, each with its twin. */
export const PREDICATES = new Map<string, (item: number) => boolean>([
  ['fun _ => false', () => false],
  ['fun _ => true', () => true],
  ['fun x => x % 2 == 0', (x) => x % 2 === 0],
  ['fun x => x == 1', (x) => x === 1],
  ['fun x => 1 < x', (x) => 1 < x],
]);

export const bracket = (value: string): string => (/^(?:[\w.]+|#?\[.*\]|".*"|'.')$/.test(value) ? value : `(${value})`);

/** The item of a pool for a number that runs through a well-mixed sequence. */
const pick = (pool: string[], seed: number): string => pool[Math.floor(((seed * 0.6180339887) % 1) * pool.length)]!;

/** The field types of each constructor of one of the project's types. */
async function constructorsOf(environment: LeanEnvironment, type: Term): Promise<{ name: string; fields: Term[] }[]> {
  if (!['inductive', 'structure'].includes(environment.ownKind(type.head) ?? '')) return [];
  return (await environment.constructorsOf(type.head)).map(({ name, parameters, type: signature }) => {
    const fields: Term[] = [];
    for (let [rest, at] = [signature, 0]; rest.head === '∀' || rest.head === '→'; at++) {
      const [field, body] = rest.args as [Term, Term];
      if (at >= parameters && (rest.bound?.bracket ?? '(') === '(') fields.push(field);
      rest =
        at < parameters && rest.bound && type.args[at]
          ? substitute(body, named(rest.bound.name), type.args[at]!)
          : body;
    }
    return { name, fields };
  });
}

async function constructed(environment: LeanEnvironment, type: Term, depth: number): Promise<string[]> {
  const values: string[] = [];
  for (const { name, fields } of await constructorsOf(environment, type)) {
    const pools: string[][] = [];
    for (const field of fields)
      pools.push((await samplesOf(environment, field, depth + 1)).slice(0, depth > 0 ? 4 : POOL));
    if (pools.some((pool) => pool.length === 0)) continue;
    for (let seed = 0; seed < POOL; seed++) {
      values.push([name, ...pools.map((pool, at) => bracket(pick(pool, seed * (at + 1) ** 2)))].join(' '));
    }
  }
  return [...new Set(values)].sort((a, b) => a.length - b.length).slice(0, POOL);
}

/** Small values of a type, as source text, smallest first. There are none for a type that it does not know. */
export async function samplesOf(environment: LeanEnvironment, type: Term, depth = 0): Promise<string[]> {
  if (depth > 3) return [];
  if (Object.hasOwn(ATOMS, type.head)) return ATOMS[type.head]!;
  const inner = (part: Term | undefined): Promise<string[]> => samplesOf(environment, part ?? named(''), depth);
  const [first, second] = type.args;
  const size = first && valueOf(first);
  if (type.head === 'Fin' && size) return NATURALS.filter((value) => BigInt(value) < size);
  if (type.head === 'BitVec' && size) return MACHINE;
  if (type.head === 'Option')
    return ['none', ...(await inner(first)).slice(0, 4).map((item) => `some ${bracket(item)}`)];
  if (type.head === 'List' || type.head === 'Array') {
    const items = await samplesOf(environment, first ?? named(''), depth + 1);
    const lists = SHAPES.slice(0, items.length > 0 ? undefined : 1).map((shape) =>
      [...shape].map((at) => items[Number(at) % items.length]).join(', '),
    );
    return [...new Set(lists)].map((list) => `${type.head === 'Array' ? '#' : ''}[${list}]`);
  }
  if (sides(type, '×')) {
    const [left, right] = [await inner(first), await inner(second)];
    if (left.length === 0 || right.length === 0) return [];
    return NATURALS.map((_, seed) => `(${pick(left, seed)}, ${pick(right, seed * 4)})`);
  }
  if (sides(type, '→')) {
    const constants = (await inner(second)).slice(0, 2).map((value) => `fun _ => ${value}`);
    if (!['Nat', 'Int'].includes(first!.head)) return constants;
    if (second!.head === 'Bool') return [...PREDICATES.keys()];
    return print(first!) === print(second!)
      ? [...constants, 'fun x => x', 'fun x => x + 1', 'fun x => x % 2']
      : constants;
  }
  return constructed(environment, type, depth);
}
