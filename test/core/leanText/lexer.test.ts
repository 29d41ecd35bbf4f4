import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import {
  endsInComment,
  ID_FIRST,
  ID_REST,
  mask,
  wholeWords,
  withoutComments,
} from '../../../src/core/leanText/lexer.js';
import { lastPart } from '../../../src/core/leanText/names.js';
import { tokenize } from '../../../src/core/leanText/tokens.js';
import { toolchain } from '../../support/lean.js';
import { scratch } from '../../support/scratch.js';

const made = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
const around = (open, inside, close) => inside.map((text) => open + text + close);
const noise = made('--', '/-', '-/', '/', '-', '"', "'", '«', '»', '#', '!', ' ', '\n', '\u2028', 'a', '𝔸');
const part = fc.oneof(
  made('x', 'r', 'é', 'α', '𝔸', '₁', 'ₙ', '1', "'", '?', '_').map((rest) => `v${rest}`),
  around('«', noise, '»'),
);
const piece = fc.oneof(
  fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('.')),
  around('"', made('\\"', '\\\\', '--', '/-', "'", '«', '\n'), '"'),
  around('r"', made('\\', '--', '#'), '"'),
  around('r##"', made('"', '"#', '\\', '/-'), '"##'),
  around("'", fc.constantFrom('a', '"', '«', '𝔸', ' ', "\\'", '\\\\', '\\x41', '\\u03b1'), "'"),
  around('--', noise, '\n'),
  around('/- ', noise, ' -/'),
  around('/-/- /- ', noise, ' -/ -/'),
  fc.constantFrom('(', ')', 'λ', '×', '→'),
);
const texts = fc
  .sample(fc.array(fc.tuple(piece, fc.constantFrom('', ' ', ' ', '\n')), { maxLength: 8 }), { seed: 14, numRuns: 1500 })
  .map((pieces) => pieces.flat().join(''));

/** Prints the code points of identifiers, and then each text's tokens, or null where Lean cannot read it. */
const ORACLE = `import Lean
open Lean Parser
def tokensOf (env : Environment) (text : String) : Option (Array String) := Id.run do
  let run (parser : ParserFn) := parser.run (mkInputContext text "") { env, options := {} } (getTokenTable env)
  let mut state := run whitespace (mkParserState text)
  let mut tokens := #[]
  while !state.hasError && state.pos.byteIdx < text.utf8ByteSize do
    state := run tokenFn state
    tokens := tokens.push ((state.stxStack.back.getSubstring? false false).map toString |>.getD "")
  return if state.hasError then none else some tokens
run_meta do
  for test in [isIdFirst, isIdRest] do IO.println (toJson ((Array.range 0x20000).filter (test ∘ Char.ofNat))).compress
  let texts : Array String ← IO.ofExcept (Json.parse (← IO.FS.readFile "texts.json") >>= fromJson?)
  IO.println (toJson (texts.map (tokensOf (← getEnv)))).compress
`;
const cwd = scratch({ 'Oracle.lean': ORACLE, 'texts.json': JSON.stringify(texts) });
const printed = execFileSync(join(toolchain.prefix, 'bin/lean'), ['Oracle.lean'], { cwd, encoding: 'utf8' });
const [first, rest, lexed] = printed
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test('identifiers have the characters that Lean allows, and no others', () => {
  const matching = (source) => {
    const pattern = new RegExp(source, 'u');
    return [...Array(0x20000).keys()].filter((point) => pattern.test(String.fromCodePoint(point)));
  };
  expect([matching(ID_FIRST), matching(ID_REST)]).toEqual([first, rest]);
});

test('names, literals and comments end where Lean ends them', () => {
  // Symbols depend on the imports, so only texts whose symbols are single characters can be compared.
  const isSymbolic = (token) => /^[^v«"r'()λ×→]|^[×']'$/u.test(token);
  const readable = [...texts.entries()].filter(([index]) => lexed[index] && !lexed[index].some(isSymbolic));
  expect(readable.length).toBeGreaterThan(500);
  const tokensOf = (text) => tokenize(text).map((token) => token.text);
  for (const [index, text] of readable) {
    expect([text, tokensOf(text)]).toEqual([text, lexed[index]]);
    expect(withoutComments(text).replace(/\s/g, '')).toBe(lexed[index].join('').replace(/\s/g, ''));
    expect(mask(text)).toHaveLength(text.length);
  }
});

test.each([
  ["xs[i]'h' -- c", "xs[i]'h'     "],
  ["f ⁻¹' '\"' -- c", "f ⁻¹' ___     "],
  ['s!"{f "--"}" -- c', 's!__________     '],
  ['/--/ a -/ b', '          b'],
])('%s is masked as Lean reads it', (text, masked) => {
  expect(mask(text)).toBe(masked);
});

test('a comment, a word and a last part are not found inside something else', () => {
  expect(['a -- b', 'a "--"', 'a /- -- -/', 'a -- b\nc'].map(endsInComment)).toEqual([true, false, false, false]);
  expect('s sᶜ s₁ s? as s²'.match(wholeWords('s'))).toHaveLength(3);
  expect(['A.«b.c»', '«a.b».c'].map(lastPart)).toEqual(['«b.c»', 'c']);
});
