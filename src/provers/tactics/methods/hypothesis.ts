import { constantsOf, hypotheses } from '../term/goal.js';
import { sides } from '../term/term.js';
import { times, type Method, type Step } from './method.js';

/** Applies an induction hypothesis that has premises. In a loop, these say that the invariants are kept. */
export const inductionHypothesis: Method = {
  cost: -0.2,
  propose({ goal, history, knowledge }) {
    const since = history.slice(history.findLastIndex((tactic) => tactic.includes('induction ')) + 1);
    if (!since.every((tactic) => /^(?:intro|obtain|dsimp|split|simp only)/.test(tactic))) return [];
    const recurses = constantsOf({ ...goal, locals: [] }).some((name) => knowledge.isOwn(name));
    const isLoop = recurses && times(history, /^refine \(\?_ : ∀/) > 0;
    return hypotheses(goal)
      .filter(({ name, type }) => /^ih/.test(name) && (type.head === '∀' || sides(type, '→')))
      .flatMap(({ name }): Step[] => {
        const tactic = `apply ${name} <;> clear ${name}`;
        return isLoop
          ? [
              { tactic: `${tactic} <;> first | assumption | grind`, kind: 'closer', cost: -0.2, seconds: 1.2 },
              { tactic, kind: 'safe', cost: -0.15, toll: 0, seconds: 0.3 },
            ]
          : [{ tactic, kind: 'move', cost: 1.3, toll: 0.3, seconds: 0.2 }];
      });
  },
};
