import fc from 'fast-check';
import { MAX_SIGNATURE } from '../../src/core/cycle/lessons.js';
import { inlineBlock, parseRecord, renderRecord, setField, multilineBlock } from '../../src/records/aisp.js';
import { renderGoal } from '../../src/records/goals.js';
import { readRecordFact, statementSha, writeRun } from '../../src/records/index.js';
import { emptyDraft, ENDED, result } from './samples.js';

const options = { seed: 4, numRuns: 300 };
const key = fc.stringMatching(/^[a-z][a-z_]{0,6}$/);
const value = fc.string({ unit: 'grapheme' }).map((text) => text.replace(/[{};\r\n]/g, '').trim());
const fields = fc.dictionary(key, value, { minKeys: 1, maxKeys: 6 });
const saved = fc.constantFrom(
  (text) => text,
  (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
);
const record = fc
  .tuple(fields, fc.constantFrom(inlineBlock, multilineBlock), saved)
  .map(([given, block, save]) => ({ given, text: save(renderRecord('goal', 'g', ENDED, [block('Ω:Goal', given)])) }));

const GOAL = renderGoal({ id: 'g', src: 'backlog/g.md', lean: 'goals/g.lean', created: ENDED, deps: ['a', 'b'] });

test('what is written is read back, however the file was saved', () => {
  fc.assert(
    fc.property(record, ({ given, text }) => {
      const parsed = parseRecord(text);
      expect(parsed).toMatchObject({ header: { type: 'goal', name: 'g' }, gamma: 'unsorry.goal', closed: true });
      expect(Object.fromEntries(parsed.fields)).toEqual({ ...given });
    }),
    options,
  );
});

test('an edit changes its field alone, and setting the old value restores every byte', () => {
  fc.assert(
    fc.property(record, key, value, fc.boolean(), ({ given, text }, fresh, next, isNew) => {
      const name = isNew ? fresh : Object.keys(given)[0];
      const edited = setField(text, name, next);
      expect(Object.fromEntries(parseRecord(edited).fields)).toEqual({ ...given, [name]: next });
      if (Object.hasOwn(given, name)) expect(setField(edited, name, given[name])).toBe(text);
    }),
    options,
  );
});

test('a new field takes the line ends and indentation of its block', () => {
  const text = '⟦Ω:Goal⟧{id≜g}\r\n⟦Λ:Artifact⟧{\r\n\tsha≜∅ \r\n}\r\n⟦Ξ:Unknown⟧{ x ≜ y }';
  expect(setField(text, 'aff', '-10')).toBe(text.replace('∅', '∅\r\n\taff≜-10'));
  expect(setField(text, 'x', 'z')).toBe(text.replace('y', 'z'));
  expect(setField('⟦Ω⟧{a≜1}', 'b', '2')).toBe('⟦Ω⟧{a≜1; b≜2}');
});

test.each(['', 'high', '1.5', '−10', '1e3', '--1'])('an affinity of "%s" reads as 0', (aff) => {
  expect(readRecordFact('goals/g.aisp', setField(GOAL, 'aff', aff))).toEqual({
    kind: 'goal',
    goal: 'g',
    phase: 'prove',
    status: 'open',
    affinity: 0,
    depth: 0,
    deps: ['a', 'b'],
  });
});

test.each([
  ['lean', '../../etc/x.lean', 'GB004'],
  ['lean', '--run', 'GB004'],
  ['src', '/etc/hosts', 'GB008'],
  ['deps', '⟨../x⟩', 'GB007'],
  ['id', 'other', 'GB002'],
  ['status', 'done', 'GB003'],
])('a goal whose %s is %s is malformed', (name, text, code) => {
  const { kind, problem } = readRecordFact('goals/g.aisp', setField(GOAL, name, text));
  expect([kind, problem.split(':')[0]]).toEqual(['malformed', `${code} goals/g.aisp`]);
});

function run(extra = {}) {
  const draft = emptyDraft();
  writeRun(draft, result('g', undefined, extra));
  return [...draft.edits][0];
}

test('a lesson from elsewhere is bounded and cleaned as it is read', () => {
  const [path, text] = run({ lessons: 2, lesson: 'short' });
  const { lesson, ...fact } = readRecordFact(path, text.replace('short', `"a"\u001b ⟨b⟩ ${'𝔸'.repeat(900)}`));
  expect(fact).toEqual({
    kind: 'run',
    goal: 'g',
    outcome: 'failed',
    provider: 'tactics',
    ended: '2026-06-14T11:44:53Z',
    lessons: 2,
  });
  expect(lesson).toBe(`a b ${'𝔸'.repeat(MAX_SIGNATURE - 4)}`);
});

test('without lessons, a run record has no trace of them', () => {
  const taught = run({ lessons: 1, lesson: 'x' })[1];
  expect(run()[1]).toBe(taught.replace('; lessons≜1', '').replace('⟦Δ:Lesson⟧{sig≜x}\n', ''));
});

test('mangled text gives a fact or one line of complaint, and never throws', () => {
  const splice = fc.tuple(
    fc.nat(400),
    fc.nat(12),
    fc.string({ unit: fc.constantFrom(...'{}⟦⟧⟨⟩≜;\n"a9-'), maxLength: 4 }),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(['goals/g.aisp', GOAL], run({ lesson: 'x' })),
      fc.array(splice),
      ([path, text], cuts) => {
        const mangled = cuts.reduce((all, [at, length, put]) => all.slice(0, at) + put + all.slice(at + length), text);
        const fact = readRecordFact(path, mangled);
        if (fact.kind === 'malformed') expect(fact.problem).toMatch(new RegExp(`^GB0\\d\\d ${path}: .+$`));
        else expect(fact.goal).toBe('g');
      },
    ),
    options,
  );
});

test('the sha is of the statement alone', () => {
  const sha = '2d50b65b97862acc9cfe91168f3457d1bb953d679006ca158143fd21704e12d4';
  const text =
    '\uFEFFimport Std\r\n-- a theorem\r\ntheorem nat_add_comm_thm (a b : Nat) :\r\n  a + b = b + a := by\r\n  sorry';
  expect(statementSha(text)).toBe(sha);
});
