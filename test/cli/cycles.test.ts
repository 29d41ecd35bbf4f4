import picocolors from 'picocolors';
import { cycleRows } from '../../src/cli/output/cycles.js';

test('on a narrow terminal, each cycle has one line that ends in its own name', () => {
  const cycles = [
    { label: 'Sorting.Insertion.length_insert', step: 'tactics, xhigh' },
    { label: '整列.挿入のあとの長さ', step: 'claimed' },
    { label: 'short\u001b[2J', step: 'a-provider-with-a-long-name, max' },
  ].map((cycle) => ({ ...cycle, since: Date.now() - 600_000 }));
  expect(cycleRows(cycles, 39, picocolors.createColors(false))).toEqual([
    '10 min  tactics, xhigh   …length_insert',
    '10 min  claimed          …入のあとの長さ',
    '10 min  a-provider-wit…  short',
  ]);
});
