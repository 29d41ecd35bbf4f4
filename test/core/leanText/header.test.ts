import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { headerKey, parseHeader, parseName, printName } from '../../../src/core/leanText/header.js';
import { toolchain } from '../../support/lean.js';
import { scratch } from '../../support/scratch.js';

const part = fc.constantFrom('A', 'Std', "b'", 'x₁', 'Été', 'αβ', 'my file', 'a.b', '1st', 'allOf', '𝒜', '数');
const name = fc.array(part, { minLength: 1, maxLength: 3 });
const gap = fc.constantFrom(' ', '\n', ' -- import No\n', ' /- import No /- nested -/ -/ ', '\n\n/-\n-- -/');
const body = fc.constantFrom(
  '',
  'theorem t : True := sorry',
  '/-- import No -/',
  '/-! a -/ import No',
  'public section',
);
const flags = { public: fc.boolean(), meta: fc.boolean(), all: fc.boolean() };

const sample = fc
  .record({ module: fc.boolean(), prelude: fc.boolean(), imports: fc.array(fc.record({ name, ...flags })), gap, body })
  .map(({ module, prelude, imports: drawn, gap, body }) => {
    const imports = drawn.map((one) => (module ? one : { ...one, public: false, meta: false, all: false }));
    const words = [
      module && 'module',
      prelude && 'prelude',
      ...imports.flatMap((one) => [
        one.public && 'public',
        one.meta && 'meta',
        'import',
        one.all && 'all',
        printName(one.name),
      ]),
    ].filter(Boolean);
    const head = words.map((word) => gap + word).join('');
    return { text: head + gap + body, header: { module, prelude, imports, end: head.length } };
  });

test('reads any header, and finds where it ends', () => {
  fc.assert(
    fc.property(sample, ({ text, header }) => {
      expect(parseHeader(text)).toEqual(header);
    }),
    { seed: 1 },
  );
});

test('finds the imports that Lean finds', () => {
  // Lake's quick reader takes `import allOf` for `import all Of`, which the real parser does not.
  const texts = fc.sample(sample, { seed: 2, numRuns: 80 }).map(({ text }) => text.replaceAll('allOf', 'Of'));
  const files = Object.fromEntries(texts.map((text, at) => [`${at}.lean`, text]));
  const args = ['--deps-json', ...Object.keys(files)];
  const output = execFileSync(join(toolchain.prefix, 'bin/lean'), args, { cwd: scratch(files), encoding: 'utf8' });
  const theirs = JSON.parse(output).imports.map(({ result }) => result.imports.map((one) => one.module));
  expect(texts.map((text) => parseHeader(text).imports.map((one) => printName(one.name)))).toEqual(
    theirs.map((names) => names.filter((one) => one !== 'Init')),
  );
});

test('a printed name reads back', () => {
  fc.assert(
    fc.property(name, (parts) => {
      expect(parseName(printName(parts))).toEqual(parts);
    }),
    { seed: 3 },
  );
});

test.each([
  'import A\nimport',
  'import A\nimport\nimport B',
  'import A /- open',
  'import A\nmodules',
  'import A\nmeta def',
])('stops at what is not a header in %j', (text) =>
  expect(parseHeader(text)).toMatchObject({ imports: [{ name: ['A'] }], end: 8 }),
);

test('the key ignores comments and spacing, and nothing else', () => {
  expect(headerKey('-- a\nimport  «A»\ndef x := 1')).toBe(headerKey('import A'));
  const others = ['import A', 'module import A', 'prelude import A', 'module public import A', 'import A import B'];
  expect(new Set(others.map(headerKey)).size).toBe(others.length);
});
