import type { FunctionDefinition } from '../environment/definitions.js';
import type { OwnTheorem } from '../premises/index.js';
import { mentions } from '../term/term.js';
import { hintsFor } from './hints.js';
import { isTagged, times, withList, type MethodInput, type ProofStep } from './method.js';

const MAX_EARLIER = 5;

/** The likeliest inductions with one closer for every case, which takes one check and makes the shortest proof. */
export async function oneLineInductions(
  { goal, history, environment }: MethodInput,
  functions: FunctionDefinition[],
  steps: ProofStep[],
): Promise<ProofStep[]> {
  if (functions.length === 0 || times(history, 'induction') > 0) return [];
  const { simp, rewrites, grind, spare } = await hintsFor(environment, goal);
  const simplifier = withList('simp_all', [...simp, ...rewrites, ...environment.erasures]);
  const likeliest = steps
    .filter((step) => isTagged(step, 'induction') && step.cost < 3)
    .sort((a, b) => a.cost - b.cost);
  // Only `unfold` opens a function whose equations apply to any call.
  const stuck = functions.filter(({ name, loops }) => loops && mentions(goal.target, name)).map(({ name }) => name);
  const opening = (tactic: string): string =>
    stuck.length > 0 && !tactic.startsWith('fun_') ? `${tactic} <;> unfold ${stuck.join(' ')}` : tactic;
  const overlap = ({ mentions }: OwnTheorem): number => functions.filter(({ name }) => mentions(name)).length;
  const earlier = (await environment.premises.own())
    .filter((theorem) => !theorem.open && overlap(theorem) > 0)
    .toReversed()
    .sort((a, b) => overlap(b) - overlap(a))
    .slice(0, MAX_EARLIER)
    .map(({ name }) => name);
  const helped = (earlier.length > 0 ? likeliest.slice(0, 2) : []).flatMap(({ tactic }, at) =>
    [
      withList('grind +lax', [...grind, ...earlier]),
      `${withList('simp_all', [...simp, ...earlier, ...environment.erasures])} <;> grind`,
    ].map((closer, variant): ProofStep => ({
      tactic: `${tactic} <;> ${closer}`,
      kind: 'closer',
      cost: 1.76 + 0.3 * (at + variant),
      seconds: 0.8,
    })),
  );
  const alone = likeliest.flatMap(({ tactic, cost }, at) =>
    [
      `${opening(tactic)} <;> ${withList('grind', tactic.startsWith('fun_') ? spare : grind)}`,
      `${tactic} <;> ${simplifier} <;> ${withList('grind', spare)}`,
    ].map((whole, variant): ProofStep => ({
      tactic: whole,
      kind: 'closer',
      cost: at + variant < 2 ? 1.7 : cost + variant,
      seconds: 0.8,
    })),
  );
  return [...alone, ...helped];
}
