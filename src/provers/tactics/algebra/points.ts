import { hypotheses, type GoalState, type Local } from '../term/goal.js';
import { named } from '../term/term.js';
import { compile, type Computation } from './compute.js';

const SEEDS = 4000;

/** Nothing where the numbers grow too large. */
export function holdsAt(test: Computation, point: bigint[]): boolean | undefined {
  try {
    return test(point) !== 0n;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Whether the hypotheses hold at a point, as far as they can be computed. */
export function admitted(goal: GoalState, given: Local[]): (point: bigint[]) => boolean {
  const inputs = given.map(({ name }) => named(name));
  const tests = hypotheses(goal).flatMap(({ type }) => compile(type, inputs, goal) ?? []);
  return (point) => tests.every((test) => holdsAt(test, point));
}

/** Values of some variables at which the hypotheses hold, as far as these can be computed. */
export function samplePoints(goal: GoalState, given: Local[], count: number): bigint[][] {
  const isAdmitted = admitted(goal, given);
  const points: bigint[][] = [];
  for (let seed = 1; seed < SEEDS && points.length < (given.length > 0 ? count : 1); seed++) {
    // After the first few, small values are favoured, since that is where claims fail.
    const span = points.length < 8 ? 23 : [3, 7, 13, 23][seed % 4]!;
    const point = given.map(({ type }, at) => {
      const value = ((seed * seed * (at * 26 + 17) * 7919) % 10_007) % span;
      return BigInt(type.head === 'Int' ? value - Math.floor(span * 0.35) : value);
    });
    if (isAdmitted(point)) points.push(point);
  }
  return points;
}
