import { hypotheses, type Goal, type Local } from '../term/goal.js';
import { named } from '../term/term.js';
import { compile } from './compute.js';

const SEEDS = 4000;

/** Values of some variables at which the hypotheses hold, as far as these can be computed. */
export function samplePoints(goal: Goal, given: Local[], count: number): bigint[][] {
  const inputs = given.map(({ name }) => named(name));
  const tests = hypotheses(goal).flatMap(({ type }) => compile(type, inputs, goal) ?? []);
  const points: bigint[][] = [];
  for (let seed = 1; seed < SEEDS && points.length < (given.length > 0 ? count : 1); seed++) {
    // After the first few, small values are favoured, since that is where claims fail.
    const span = points.length < 8 ? 23 : [3, 7, 13, 23][seed % 4]!;
    const point = given.map(({ type }, at) => {
      const value = ((seed * seed * (at * 26 + 17) * 7919) % 10_007) % span;
      return BigInt(type.head === 'Int' ? value - Math.floor(span * 0.35) : value);
    });
    if (tests.every((test) => test(point))) points.push(point);
  }
  return points;
}
