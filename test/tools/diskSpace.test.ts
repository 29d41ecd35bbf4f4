import { tmpdir } from 'node:os';
import { UsageError } from '../../src/core/errors.js';
import { DiskFull, explainFullDisk } from '../../src/tools/diskSpace.js';
import { scratch } from '../support/scratch.js';

const [state, cache] = [scratch(), scratch()];

test.each([
  [new Error(`git fast-import failed in ${state}/repo: fatal: No space left on device`), state],
  [new UsageError(`Could not install Lean into ${cache}/lean: ENOSPC: no space left on device, write`), cache],
  [new Error('It failed.', { cause: new Error(`EDQUOT: disk quota exceeded, open '${cache}/x'`) }), cache],
])('%s names the disk', (error, folder) => {
  const explained = explainFullDisk(error, [state, cache]);
  expect(explained).toBeInstanceOf(DiskFull);
  expect(explained.message).toContain(`which holds ${folder}, is full`);
});

test.each([
  new Error(`ENOSPC: System limit for number of file watchers reached, watch '${state}'`),
  new Error('429: Quota exceeded for this model.'),
  new UsageError('There is no goal "x".'),
])('%s is left as it is', (error) => {
  expect(explainFullDisk(error, [state, cache])).toBe(error);
});

test('a temporary folder with room is not blamed for a path that lies in it', () => {
  const error = new Error(`git fetch failed for ${tmpdir()}/remote.git (fatal: write error: No space left on device)`);
  expect(explainFullDisk(error, [tmpdir()])).toBe(error);
});
