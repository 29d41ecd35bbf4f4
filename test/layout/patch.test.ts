import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { formatPatch } from '../../src/layout/patch.js';
import { scratch } from '../support/scratch.js';

function expectToApply(changes, prefix = '') {
  const existing = changes.filter(({ before }) => before !== undefined);
  const top = scratch(Object.fromEntries(existing.map(({ path, before }) => [join(prefix, path), before])));
  execaSync('git', ['init', '-q'], { cwd: top });
  execaSync('git', ['apply'], { cwd: join(top, prefix), input: formatPatch(changes, { prefix }) });
  for (const { path, after } of changes) expect(readFileSync(join(top, prefix, path), 'utf8')).toBe(after);
}

test('git applies a patch between any two texts, whatever their line ends', () => {
  const text = fc
    .tuple(
      fc.constantFrom('', '\uFEFF'),
      fc.array(fc.constantFrom('a', '-- b', '++ c', '\\', '𝔸', ' ', '\n', '\n', '\r\n')),
    )
    .map(([mark, parts]) => mark + parts.join(''));
  const pairs = fc.sample(fc.tuple(fc.option(text, { nil: undefined }), text), { seed: 1, numRuns: 300 });
  expectToApply(pairs.map(([before, after], index) => ({ path: `F${index}.lean`, before, after })));
});

test('git applies a patch from a subfolder, to paths with spaces, accents and quotes', () => {
  const paths = ['My Folder/Größe é.lean', 'a "b".lean', 'tab\there.lean', '-dash.lean', '«x y».lean'];
  const changed = paths.map((path) => ({ path, before: 'sorry\n', after: 'rfl\n' }));
  const added = paths.map((path) => ({ path: `new ${path}`, before: undefined, after: 'x\n' }));
  expectToApply([...changed, ...added], 'sub project/');
});

test('a patch reads as git would print it, and is empty with no change', () => {
  expect(formatPatch([{ path: 'A.lean', before: 'a\nsorry\n', after: 'a\nrfl\n' }])).toBe(
    'diff --git a/A.lean b/A.lean\n--- a/A.lean\n+++ b/A.lean\n@@ -1,2 +1,2 @@\n a\n-sorry\n+rfl\n',
  );
  expect(formatPatch([{ path: 'A.lean', before: 'a', after: 'a' }])).toBe('');
});
