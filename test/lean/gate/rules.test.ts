import fc from 'fast-check';
import { commonPrefix } from '../../../src/lean/gate/original.js';
import { onlyAddsBinders, TermHashes, unorderedHash } from '../../../src/lean/gate/termHashes.js';
import { offsetOf } from '../../../src/lean/gate/compiledText.js';

const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 200 });

/** `∀ variables, hypotheses → conclusion`, where each proposition is a relation's name and two variables. */
function statement(variables, hypotheses, conclusion) {
  const nodes = [];
  const add = (...node) => nodes.push(node) - 1;
  const proposition = ([relation, ...used], depth) =>
    used.reduce(
      (head, one) => add('app', head, add('var', depth - 1 - variables.indexOf(one))),
      add('const', relation, []),
    );
  const binders = [
    ...variables.map(() => add('const', 'Nat', [])),
    ...hypotheses.map((hypothesis, index) => proposition(hypothesis, variables.length + index)),
  ];
  const type = binders.reduceRight(
    (body, binder) => add('all', binder, body, 0, 'x'),
    proposition(conclusion, binders.length),
  );
  const labels = new Map(nodes.flatMap(([tag, name]) => (tag === 'const' ? [[name, name]] : [])));
  return new TermHashes({ name: 't', kind: 'theorem', levels: [], nodes, type }, labels);
}

const VARIABLES = ['a', 'b', 'c'];
const variable = fc.constantFrom(...VARIABLES);
const relations = (...names) => fc.tuple(...names.map((name) => fc.tuple(fc.constant(name), variable, variable)));
const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });

test('the order of binders does not make a new statement', () => {
  check(
    relations('P', 'Q', 'R', 'S'),
    shuffled(VARIABLES),
    shuffled([0, 1, 2]),
    ([conclusion, ...given], variables, order) => {
      const reordered = statement(
        variables,
        order.map((index) => given[index]),
        conclusion,
      );
      expect(unorderedHash(reordered)).toBe(unorderedHash(statement(VARIABLES, given, conclusion)));
    },
  );
});

test('swapping a relation’s sides in one place does', () => {
  const withHypothesis = (hypothesis) => unorderedHash(statement(VARIABLES, [hypothesis], ['P', 'a', 'b']));
  expect(withHypothesis(['Q', 'a', 'b'])).not.toBe(withHypothesis(['Q', 'b', 'a']));
});

test('a statement may gain a hypothesis and be matched, but not lose one', () => {
  check(relations('P', 'Q', 'R'), ([conclusion, kept, extra]) => {
    const [before, after] = [[kept], [extra, kept]].map((given) => statement(VARIABLES, given, conclusion));
    expect([onlyAddsBinders(before, after), onlyAddsBinders(after, before)]).toEqual([true, false]);
  });
});

test('the common prefix of two texts ends at their first difference', () => {
  check(fc.nat(10_000), fc.string(), fc.string(), (length, a, b) => {
    const shared = 'x'.repeat(length);
    expect(commonPrefix(`${shared}1${a}`, `${shared}2${b}`)).toBe(length);
    expect(commonPrefix(shared + a, shared)).toBe(length);
  });
});

test('a byte is found in text of any characters, from any start', () => {
  const piece = fc.string({ unit: 'binary' });
  check(piece, piece, piece, (a, b, c) => {
    const at = (text) => ({ byte: Buffer.byteLength(text), offset: text.length });
    expect(offsetOf({ text: a + b + c, from: at(a) }, at(a + b).byte)).toBe((a + b).length);
    expect(offsetOf({ text: a + b + c, from: at(a + b) }, at(a).byte)).toBe(a.length);
  });
});
