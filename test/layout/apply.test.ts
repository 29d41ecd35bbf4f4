import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyChanges } from '../../src/layout/apply.js';
import { scratch } from '../support/scratch.js';

const read = (root, path) => readFileSync(join(root, path), 'utf8');
const change = (path) => ({ path, before: 'old', after: 'new' });

test('files keep their modes and symbolic links, and new ones get their folders', async () => {
  const root = scratch({ 'A.lean': 'old', 'real/B.lean': 'old' });
  chmodSync(join(root, 'A.lean'), 0o775);
  symlinkSync('real/B.lean', join(root, 'B.lean'));
  const changes = [change('A.lean'), change('B.lean'), { path: 'x/y/C.lean', before: undefined, after: '\uFEFFc\r\n' }];
  expect(await applyChanges(root, changes)).toEqual({ written: ['A.lean', 'B.lean', 'x/y/C.lean'], stale: [] });
  expect(statSync(join(root, 'A.lean')).mode & 0o777).toBe(0o775);
  expect(lstatSync(join(root, 'B.lean')).isSymbolicLink()).toBe(true);
  expect(['A.lean', 'real/B.lean', 'x/y/C.lean'].map((path) => read(root, path))).toEqual([
    'new',
    'new',
    '\uFEFFc\r\n',
  ]);
});

test('nothing is written when a file was edited, deleted or created', async () => {
  const root = scratch({ 'A.lean': 'old', 'B.lean': 'edited', 'D.lean': 'theirs' });
  const changes = [...['A.lean', 'B.lean', 'C.lean'].map(change), { path: 'D.lean', before: undefined, after: 'new' }];
  expect(await applyChanges(root, changes)).toEqual({ written: [], stale: ['B.lean', 'C.lean', 'D.lean'] });
  expect(read(root, 'A.lean')).toBe('old');
});

test('an edit that is saved while the new files are being prepared is not lost', async () => {
  const root = scratch({ 'A.lean': 'old', 'B.lean': 'old' });
  const applying = applyChanges(root, [change('A.lean'), change('B.lean')]);
  writeFileSync(join(root, 'B.lean'), 'edited');
  expect(await applying).toEqual({ written: [], stale: ['B.lean'] });
  expect(readdirSync(root).map((path) => read(root, path))).toEqual(['old', 'edited']);
});

test('a file that cannot be written leaves the others as they were', async () => {
  const root = scratch({ 'A.lean': 'old' });
  const changes = [change('A.lean'), { path: 'A.lean/B.lean', before: undefined, after: 'new' }];
  await expect(applyChanges(root, changes)).rejects.toThrow(/The proofs are kept/);
  expect(readdirSync(root).map((path) => read(root, path))).toEqual(['old']);
});
