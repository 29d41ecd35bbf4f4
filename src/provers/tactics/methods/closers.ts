import { constantsOf, hasPart, headed, hypotheses, variables, type GoalState } from '../term/goal.js';
import { mentions, sides } from '../term/term.js';
import { hintsFor, simpFor } from './hints.js';
import { isTagged, withList, type Method, type ProofStep } from './method.js';

const DEEP_GRIND = 'grind (splits := 30) (ematch := 12) (gen := 14)';

/** Among several quantified hypotheses `simp_all` is slow, and seldom enough. */
const isQuantified = (goal: GoalState): boolean => hypotheses(goal).filter(({ type }) => type.head === '∀').length > 1;

/** What closes an easy goal, in the order that gives the plainest proof. */
export const quickClosers: Method = {
  cost: 0,
  propose({ goal, history, environment }) {
    const script = environment.session.caches.scripts.get(goal.key);
    const assumes = hypotheses(goal).length > 0;
    const plain = !isQuantified(goal) && !constantsOf(goal).some((name) => environment.isOwn(name));
    const tactics = [
      ...(assumes ? ['assumption'] : []),
      // Unfolding everything can take for ever on a closed term or a program.
      'with_reducible rfl',
      'omega',
      ...(plain && !isTagged(history.at(-1), 'simp') ? [withList(simpFor(goal), environment.erasures)] : []),
    ];
    const steps = tactics.map((tactic): ProofStep => ({ tactic, kind: 'quick', cost: 0, seconds: 0.4 }));
    if (script) steps.unshift({ tactic: script, kind: 'closer', cost: 0, seconds: 3 });
    if (variables(goal).every(({ name }) => !mentions(goal.target, name)) && goal.target.head !== 'False') {
      steps.push({ tactic: 'decide', kind: 'closer', cost: 0.1, seconds: 0.2 });
      steps.push({ tactic: 'decide +kernel', kind: 'closer', cost: 0.15, seconds: 1 });
    }
    return steps;
  },
};

/** `simp` and `grind`, with the project's definitions and the helper lemmas found so far. */
export const automation: Method = {
  cost: 0.3,
  async propose({ goal, history, environment }) {
    const { simp, grind, spare, looping, rewrites } = await hintsFor(environment, goal);
    const simplify = simpFor(goal);
    const last = history.at(-1);
    const isRepeat = simp.length + rewrites.length === 0 || isTagged(last, 'simp', 'rewrite');
    // What `simp` leaves of a case is often within reach of `grind`. Elsewhere it mostly restates the goal.
    const childCost = isTagged(last, 'induction', 'cases', 'disjunction', 'test') ? 0.4 : 2.4;
    const steps: ProofStep[] = [
      { tactic: withList('grind', spare), kind: 'closer', cost: 0.8 },
      {
        tactic: withList(simplify, [...simp, ...rewrites, ...environment.erasures]),
        kind: 'move',
        tags: ['simp'],
        cost: isQuantified(goal) ? 1.15 : isRepeat ? 2.2 : 0.4,
        childCost,
      },
      { tactic: withList(DEEP_GRIND, grind), kind: 'closer', cost: 6.5, seconds: 1 },
    ];
    if (spare.length < grind.length) steps.push({ tactic: withList('grind', grind), kind: 'closer', cost: 1.2 });
    if (rewrites.length > 0) {
      steps.push({
        tactic: withList(simplify, [...simp, ...environment.erasures]),
        kind: 'move',
        tags: ['simp'],
        cost: 2.6,
        childCost,
      });
    }
    if (looping.length > 0)
      steps.push({ tactic: withList('grind', [...grind, ...looping]), kind: 'closer', cost: 2.6 });
    if (grind.length > 0) steps.push({ tactic: 'grind', kind: 'closer', cost: 4 });
    if (sides(goal.target, '=', '↔'))
      steps.push({
        tactic: 'rfl',
        kind: 'closer',
        cost:
          history.length > 0
            ? environment.isAboutPrograms && !hasPart(goal, headed('Pure.pure', 'StateT.run'))
              ? 2.4
              : 1
            : 0.45,
        seconds: 0.2,
      });
    return steps.filter(({ tactic }) => tactic !== last?.tactic);
  },
};
