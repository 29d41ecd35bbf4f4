import { isMemberOfSlice } from './restate.js';
import { constantsOf, hasPart, hypotheses } from '../term/goal.js';
import { sides } from '../term/term.js';
import { hintsFor } from './hints.js';
import { isTagged, onlyAfter, times, withList, type Method, type ProofStep } from './method.js';

/** Applies an induction hypothesis that has premises. In a loop, these say that the invariants are kept. */
export const inductionHypothesis: Method = {
  cost: -0.2,
  propose({ goal, history, environment }) {
    const since = history.slice(history.findLastIndex((step) => isTagged(step, 'induction')) + 1);
    if (!onlyAfter(since, 'intro', 'obtain', 'split', 'rewrite')) return [];
    const recurses = constantsOf({ ...goal, locals: [] }).some((name) => environment.isOwn(name));
    const isLoop = recurses && times(history, 'invariant') > 0;
    return hypotheses(goal)
      .filter(({ name, type }) => /^ih/.test(name) && (type.head === '∀' || sides(type, '→')))
      .map(({ name }): ProofStep => {
        const tactic = `apply ${name} <;> clear ${name}`;
        return isLoop
          ? { tactic, kind: 'safe', tags: ['hypothesis'], cost: -0.2, childCost: 0, seconds: 0.3 }
          : { tactic, kind: 'move', tags: ['hypothesis'], cost: 1.3, childCost: 0.3, seconds: 0.2 };
      });
  },
};

/** A loop leaves many routine goals, each of which gets one check before anything else is tried. */
export const obligations: Method = {
  cost: -0.15,
  async propose({ goal, history, environment }) {
    const isObligation = isTagged(history.at(-1), 'hypothesis', 'invariant');
    if (!isObligation || constantsOf(goal).some((name) => environment.isOwn(name)) || hasPart(goal, isMemberOfSlice))
      return [];
    return ['assumption', 'omega', withList('grind', (await hintsFor(environment, goal)).spare)].map((tactic) => ({
      tactic,
      kind: 'quick',
      cost: -0.15,
      seconds: 0.6,
    }));
  },
};
