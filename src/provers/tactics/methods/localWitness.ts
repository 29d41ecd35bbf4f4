import { tuples } from '../algebra/types.js';
import { isIndexing, variables } from '../term/goal.js';
import { same, subterms } from '../term/term.js';
import type { Method } from './method.js';
import { peel } from './witness.js';

const MAX_LOCALS = 3;

/** Tries the goal's own variables as witnesses, where nothing can be computed of what they must satisfy. */
export const localWitness: Method = {
  cost: 1.15,
  propose({ goal }) {
    const { wanted, body } = peel(goal.target);
    if (
      wanted.length === 0 ||
      wanted.length > 3 ||
      !subterms(body).some((part) => part.form === 'app' || part.head === '∈' || isIndexing(part))
    )
      return [];
    // The latest variables are the likeliest to have come from a hypothesis of the same shape.
    const pools = wanted.map(({ type }) =>
      variables(goal)
        .filter((local) => same(local.type, type))
        .slice(-MAX_LOCALS),
    );
    return [...tuples(pools)]
      .filter((locals) => new Set(locals).size === locals.length)
      .slice(0, MAX_LOCALS + 1)
      .map((locals, at) => ({
        tactic: `exact ⟨${locals.map(({ name }) => name).join(', ')}, by grind⟩`,
        kind: 'closer',
        cost: 1.15 + 0.05 * at,
      }));
  },
};
