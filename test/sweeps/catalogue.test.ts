import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSettings, sweepSettings, variableOf } from '../../src/core/settings/index.js';
import { CATALOGUE, DISK_SWEEPS } from '../../src/sweeps/catalogue/index.js';
import { checkout } from '../support/scratch.js';

const rows = readFileSync(join(checkout, 'docs/sweeps.md'), 'utf8')
  .split('\n')
  .map((line) =>
    line
      .split('|')
      .map((cell) => cell.trim())
      .slice(1, -1),
  );
const rowOf = (name) => rows.find(([first]) => first?.includes(`\`${name}\``));

test('the docs give each sweep its direction, and each setting its default', () => {
  for (const { stages, kind } of [...CATALOGUE, ...DISK_SWEEPS]) {
    const direction = expect.stringMatching(kind === 'repair' ? /^(?:forward|retry|reconcile)$/ : kind);
    for (const stage of stages) expect([stage, rowOf(stage)?.[1]]).toEqual([stage, direction]);
  }
  const defaults = readSettings({});
  for (const name of Object.keys(sweepSettings))
    expect([name, rowOf(variableOf(name))?.[1]]).toEqual([name, `${defaults[name]}`]);
});

test("the docs place each of the audit's 49 rows once", () => {
  const names = rows
    .flatMap((row) => row.at(-1)?.split(', ') ?? [])
    .filter((name) => /^[a-z]+[A-Z]\w+( \(.*\))?$/.test(name));
  expect([names.length, new Set(names).size]).toEqual([49, 49]);
});
