import fc from 'fast-check';
import { ladder, SPLIT_SHARE } from '../../src/core/cycle/ladder.js';

const steps = (rungs) => rungs.map((rung) => `${rung.prover} ${rung.effort}`);

test('efforts rise, and later attempts stay at max', () => {
  expect(ladder({ provider: 'tactics', attempts: 4 }, 10, true).map((rung) => rung.effort)).toEqual([
    'high',
    'xhigh',
    'max',
    'max',
  ]);
});

test('tactics go before a model, and a budget of 0 skips them', () => {
  const settings = { provider: 'openai', attempts: 2, effort: 'max' };
  expect(steps(ladder(settings, 10, true))).toEqual([
    'tactics high',
    'tactics xhigh',
    'tactics max',
    'openai max',
    'openai max',
  ]);
  expect(steps(ladder(settings, 0, true))).toEqual(['openai max', 'openai max']);
  expect(ladder({ provider: 'tactics', attempts: 3 }, 0, true)).toEqual([]);
});

test('a ladder stays within the budget, and leaves part of it when a split can follow', () => {
  const settings = fc.record({
    provider: fc.constantFrom('tactics', 'command'),
    attempts: fc.integer({ min: 1, max: 20 }),
  });
  const property = fc.property(
    settings,
    fc.double({ min: 0.05, max: 600, noNaN: true }),
    fc.boolean(),
    (chosen, budget, maySplit) => {
      const limits = ladder(chosen, budget, maySplit).map((rung) => rung.upTo);
      expect(limits).toEqual(limits.toSorted((a, b) => a - b));
      if (maySplit) expect(limits.at(-1) + SPLIT_SHARE * budget).toBeLessThan(budget);
      else expect(limits.at(-1)).toBeCloseTo(budget);
    },
  );
  fc.assert(property, { seed: 3 });
});
