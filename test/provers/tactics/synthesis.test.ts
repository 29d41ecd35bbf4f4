import { execFileSync } from 'node:child_process';
import { componentsOver } from '../../../src/provers/tactics/lemmas/components.js';
import { synthesise } from '../../../src/provers/tactics/lemmas/synthesis.js';
import { PREDICATES } from '../../../src/provers/tactics/refute/samples.js';
import { print } from '../../../src/provers/tactics/term/print.js';
import { named } from '../../../src/provers/tactics/term/term.js';
import { toolchain } from '../../support/lean.js';

const LISTS = [[], [2], [1, 2, 2], [3, 0, 1], [2, 1, 2]];
const SAMPLES = {
  Nat: [0, 2, 1, 3, 7],
  Int: [-3, 0, 2, 5, -1],
  Prop: [true, false, false, true, true],
  'List Nat': LISTS,
  'Array Nat': LISTS,
  'List Int': [[], [-2], [1, -2], [-3, 0, 0], [2, 1]],
  'List List Nat': LISTS.map((list) => [list, [5]]),
  'Test Nat': [...PREDICATES.values()],
};
const components = componentsOver(['Nat']);

function literal(type, value) {
  if (type === 'Test Nat') return `(${[...PREDICATES].find(([, twin]) => twin === value)[0]} : Nat → Bool)`;
  if (type === 'Prop') return value ? 'True' : 'False';
  return `(${type.startsWith('Array') ? '#' : ''}${JSON.stringify(value)} : ${type.replace('List List Nat', 'List (List Nat)')})`;
}

test("each twin gives what Lean's function gives", () => {
  const rows = components.map(({ term, takes, gives, run }) => {
    const calls = [0, 1, 2, 3, 4].map((trial) => takes.map((type, at) => SAMPLES[type][(trial * (at + 1)) % 5]));
    const texts = calls.map((args) => {
      const text = print(term).replace(/\b[ab]\b/g, (name) =>
        literal(takes['ab'.indexOf(name)], args['ab'.indexOf(name)]),
      );
      return gives === 'Prop' ? `decide (${text})` : text;
    });
    return {
      command: `#eval IO.println [${texts.join(', ')}]`,
      values: JSON.stringify(calls.map((args) => run(...args))),
    };
  });
  const input = rows.map(({ command }) => command).join('\n');
  const printed = execFileSync(`${toolchain.prefix}/bin/lean`, ['--stdin'], { input, encoding: 'utf8' });
  expect(printed.replaceAll(' ', '').trim().split('\n')).toEqual(rows.map(({ values }) => values));
});

test('finds the shortest expression with the wanted values, or none', () => {
  const inputs = [
    { term: named('acc'), type: 'List Nat', values: LISTS.toReversed() },
    { term: named('xs'), type: 'List Nat', values: LISTS },
  ];
  const values = LISTS.map((list, at) => [...list.toReversed(), ...inputs[0].values[at]]);
  expect(print(synthesise(inputs, components, { type: 'List Nat', values }))).toBe('List.reverse xs ++ acc');
  expect(synthesise(inputs, components, { type: 'Nat', values: [91, 17, 53, 2, 77] })).toBeUndefined();
});
