import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { inlineBlock, renderRecord, setField } from '../../src/records/aisp.js';
import * as records from '../../src/records/index.js';
import { formatViolation, validateFolder } from '../../src/records/validate.js';
import { describeWithPublicData, scratch } from '../support/scratch.js';
import { emptyDraft, ENDED, filesOf, result, starvedQueue } from './samples.js';

const lean = (name) => `theorem ${name} : True := sorry\n`;
const sha = records.statementSha(lean('done'));

const draft = emptyDraft();
for (const id of ['open', 'done', 'split']) {
  draft.write(`goals/${id}.lean`, lean(id));
  draft.write(`backlog/${id}.md`, '');
  records.createGoal(draft, { id, src: `backlog/${id}.md`, lean: `goals/${id}.lean`, created: ENDED });
}
await records.markProved(draft, result('done'), { sha, name: 'done' });
records.writeRun(draft, result('open', undefined, { lessons: 0, lesson: 'stuck' }));
await records.decompose(draft, result('split'), { lemmas: [{}], proof: {} }, (id) => {
  draft.write(`goals/${id}.lean`, lean('sub'));
  return { sha: records.statementSha(lean('sub')), lean: `goals/${id}.lean` };
});
const QUEUE = filesOf(draft);
const [OPEN, DONE, INDEX] = ['goals/open.aisp', 'goals/done.aisp', `library/index/${sha}.aisp`];
const [RUN, SPLIT] = ['proof-runs/', 'decompositions/'].map((start) =>
  Object.keys(QUEUE).find((path) => path.startsWith(start)),
);

const found = (root, overlay) => [...new Set(validateFolder(root, overlay).map((v) => `${v.code} ${v.path}`))];
const set = (key, value) => (text) => setField(text, key, value);
const swap = (from, to) => (text) => text.replace(from, to);

test('a sound queue passes, with CRLF and byte order marks too', () => {
  expect(found(scratch(QUEUE))).toEqual([]);
  const saved = Object.entries(QUEUE).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  expect(found(scratch(Object.fromEntries(saved)))).toEqual([]);
});

test.each([
  ['GB001', 'bytes that are not UTF-8', SPLIT.replace('pod-a', 'x'), () => Buffer.from([0xff])],
  ['GB001', 'a wrong header', OPEN, swap('.goal.', '.run.')],
  ['GB001', 'a wrong type line', OPEN, swap('γ≔unsorry.goal', 'γ≔other')],
  ['GB002', 'another id', OPEN, set('id', 'other')],
  ['GB002', 'another name in the header', SPLIT, swap('pod-a@', 'pod-b@')],
  ['GB003', 'a status', OPEN, set('status', 'done')],
  ['GB003', 'a difficulty', OPEN, set('difficulty', '10')],
  ['GB004', 'no Lean file', OPEN, set('lean', 'goals/none.lean')],
  ['GB004', 'a Lean file to translate', OPEN, set('phase', 'translate')],
  ['GB005', 'no sha', DONE, set('sha', '∅')],
  ['GB006', 'no index record', DONE, set('sha', 'a'.repeat(64))],
  ['GB006', "another goal's statement", INDEX, set('goal', 'open')],
  ['GB007', 'an unknown dependency', OPEN, set('deps', '⟨done,none⟩')],
  ['GB008', 'no src', OPEN, set('src', 'backlog/none.md')],
  ['GB008', 'a src that leaves the root', OPEN, set('src', 'backlog/../backlog/open.md')],
  ['GB009', 'prose', OPEN, set('note', `"${'word '.repeat(30)}"`)],
  ['GB016', 'a wrong sha', SPLIT, swap(/sha≜\w+/, `sha≜${sha}`)],
  ['GB016', 'an unknown sub', SPLIT, swap('id≜split-s1', 'id≜none')],
  ['GB016', 'the parent as a sub', SPLIT, swap('id≜split-s1', 'id≜split')],
  ['GB016', 'nine subs', SPLIT, swap(/ {2}sub₁≜.*\n/, (line) => line.repeat(9))],
  ['GB016', 'a cycle', SPLIT, swap('Pre(parent)', 'Pre(parent); Post(parent)⊆Pre(sub₁)')],
  [
    'GB016',
    'a translation of a prove goal',
    'translations/open.a.aisp',
    () => renderRecord('translation', 'open.a', ENDED, [inlineBlock('Ω:Tr', { goal: 'open', agent: 'a', stmt: '⊤' })]),
  ],
  ['GB017', 'no closing line', OPEN, swap(/⟦Ε⟧.*/, '')],
  ['GB017', 'no Ω block', OPEN, swap('⟦Ω', '⟦Ξ')],
  ['GB018', 'a claim on main', 'claims/open.a.aisp', () => ''],
  ['GB019', 'a solver', INDEX, set('solver', 'not a name')],
  ['GB020', 'an outcome', RUN, set('outcome', 'won')],
  ['GB020', 'a day that does not exist', RUN, set('ended', '2026-02-30T00:00:00Z')],
  ['GB020', 'a count of lessons', RUN, set('lessons', '-1')],
  ['GB020', 'an empty signature', RUN, set('sig', '')],
  ['GB020', 'a long signature', RUN, set('sig', 'x'.repeat(281))],
])('%s: %s', (code, _, path, change) => {
  expect(found(scratch({ ...QUEUE, [path]: change(QUEUE[path]) }))).toEqual([`${code} ${path}`]);
});

describe('the claims branch', () => {
  const now = new Date('2026-06-14T02:00:00Z');
  const claim = (agent, times = {}) =>
    renderRecord('claim', `open.${agent}`, ENDED, [
      inlineBlock('Ω:Claim', { goal: 'open', agent }),
      inlineBlock('Σ:Times', { ts: '2026-06-14T00:00:00Z', ttl: 7200, ...times }),
    ]);
  const codes = (files) => [...new Set(validateFolder(scratch(files), [], now).map(({ code }) => code))].sort();

  test.each([
    [[], { 'open.a': claim('a') }],
    [['GB010'], { 'open.a.b': claim('a') }],
    [['GB011'], { 'open.b': claim('a') }],
    [['GB012'], { 'open.a': claim('a', { ttl: 86_401 }) }],
    [['GB013'], { 'open.a': claim('a', { ttl: 7199 }) }],
    [[], { 'open.a': claim('a'), 'open.b': claim('b') }],
    [['GB014'], { 'open.a': claim('a'), 'open.b': claim('b'), 'open.c': claim('c') }],
    [['GB011', 'GB015'], { 'open.a': claim('a'), 'open.b': claim('a') }],
  ])('%j', (expected, claims) => {
    const files = Object.entries(claims).map(([name, text]) => [`claims/${name}.aisp`, text]);
    expect(codes(Object.fromEntries(files))).toEqual(expected);
  });
});

test('no symbolic link is followed', () => {
  const root = scratch({ ...QUEUE, [OPEN]: setField(QUEUE[OPEN], 'src', 'link/file.md') });
  const outside = scratch({ 'file.md': '' });
  symlinkSync(outside, join(root, 'link'));
  symlinkSync(join(outside, 'file.md'), join(root, 'goals/linked.aisp'));
  expect(found(root)).toEqual(['GB001 goals/linked.aisp', `GB008 ${OPEN}`]);
});

test('an overlay counts as written', () => {
  const overlay = Object.entries(QUEUE).map(([path, after]) => ({ path, before: undefined, after }));
  const root = scratch({ [OPEN]: 'broken' });
  expect(found(root, overlay)).toEqual([]);
  expect(
    found(
      root,
      overlay.filter(({ path }) => path !== INDEX),
    ),
  ).toEqual([`GB006 ${DONE}`]);
});

test('a violation is one line', () => {
  expect(formatViolation({ code: 'GB002', path: 'goals/a\nb.aisp', message: 'bad' })).toBe(
    'GB002 goals/a\uFFFDb.aisp: bad',
  );
});

describeWithPublicData('a real queue', () => {
  test('passes, and all its records can be used', () => {
    const root = starvedQueue();
    expect(found(root)).toEqual([]);
    const counts = {};
    for (const path of readdirSync(root, { recursive: true }).filter(records.holdsRecordFact)) {
      const { kind } = records.readRecordFact(path, readFileSync(join(root, path), 'utf8'));
      counts[kind] = (counts[kind] ?? 0) + 1;
    }
    expect(counts).toEqual({ goal: 192, proved: 118, run: 106, decomposition: 18 });
  });
});
