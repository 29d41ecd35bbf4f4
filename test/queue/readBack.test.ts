import fc from 'fast-check';
import { refutationText } from '../../src/core/leanText/negation.js';
import { renderThrough } from '../../src/core/leanText/render.js';
import { closing, paragraphs } from '../../src/queue/text/compose.js';
import { proofIn, refutationIn } from '../../src/queue/text/readBack.js';

const GOALS = [
  'theorem t : p := by\n  sorry\n',
  'import A\n\ndef d := 1\n\n-- About it.\ntheorem t : p := sorry\n',
  'namespace N\n\ntheorem t : p := by sorry\n\nend N\n',
  'theorem t : p ∧ q := ⟨sorry, sorry⟩\n',
  'theorem t : p ∧ q := by\n  constructor\n  · sorry\n  · sorry\n',
];
const SCRIPTS = ['omega', 'exact h', 'simp [a, b]', 'intro x\ncases x with\n| zero => rfl\n| succ n =>\n  · simp'];
const HELPERS = ['theorem a : p := by\n  omega', 'theorem b : q := by\n  sorry'];

function pieceOf(text) {
  const holes = [...text.matchAll(/sorry/g)].map(({ index }) => {
    return { start: index, end: index + 5, kind: text.includes(':= by') ? 'tactic' : 'term' };
  });
  const span = { start: text.indexOf('theorem t'), end: text.indexOf('\n', holes.at(-1).end) };
  return { file: { text }, target: { name: 't', kind: 'theorem', span, holes } };
}

const squeezed = (text) => text.replace(/exact \((by )?|[()]/g, '').replace(/\s+/g, ' ');

test('a module is read back as a proof that gives the same module', () => {
  const scripts = fc.array(fc.constantFrom(...SCRIPTS), { minLength: 2, maxLength: 2 });
  const roundTrip = (text, fills, helpers) => {
    const piece = pieceOf(text);
    const { span, holes } = piece.target;
    const module = (body) => paragraphs(body.trimEnd(), closing({ text, span }));
    const proved = (proof) => module(renderThrough(text, piece.target, proof));
    const refuted = (proof) => module(refutationText(piece, proof));
    const proof = proved({ helpers, fills: fills.slice(0, holes.length) });
    const again = proved(proofIn(proof, piece));
    if (holes.length === 1) expect(again).toBe(proof);
    else expect(squeezed(again).replaceAll('by ', '')).toBe(squeezed(proof).replaceAll('by ', ''));
    const refutation = refuted({ helpers, fills: fills.slice(1) });
    expect(refuted(refutationIn(refutation, piece))).toBe(refutation);
  };
  fc.assert(fc.property(fc.constantFrom(...GOALS), scripts, fc.subarray(HELPERS), roundTrip), {
    seed: 1,
    numRuns: 200,
  });
});

test('a module of another theorem gives no proof', () => {
  expect(proofIn('theorem other : q := rfl\n', pieceOf(GOALS[0]))).toBeUndefined();
});
