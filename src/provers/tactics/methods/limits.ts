import { fresh, hypotheses, introduce, takenIn, variables, type GoalState, type Local } from '../term/goal.js';
import { argument, print } from '../term/print.js';
import { apply, named, numeral, operator, same, sides, subterms, valueOf, type Term } from '../term/term.js';
import { move, times, type Method, type ProofStep } from './method.js';

/** The term that a claim says is positive. */
function positiveIn(claim: Term): Term | undefined {
  const [left, right] = sides(claim, '<', '>') ?? [];
  if (!left || !right) return undefined;
  const [lesser, greater] = claim.head === '<' ? [left, right] : [right, left];
  return valueOf(lesser) === 0n ? greater : undefined;
}

/** Whether a hypothesis reads "for every positive ε there is…". */
function isLimit(goal: GoalState, { type }: Local): boolean {
  const { locals, target } = introduce({ ...goal, locals: [], target: type });
  return target.head === '∃' && locals.length === 2 && positiveIn(locals[1]!.type)?.head === locals[0]!.name;
}

/** Uses each ε-δ hypothesis at a share of the goal's ε, and takes the largest index or the least δ that they give. */
export const limits: Method = {
  cost: 0.6,
  propose({ goal, history }) {
    if (!['∃', 'False'].includes(goal.target.head) || times(history, 'specialise') > 0) return [];
    const [type] = goal.target.args;
    const given = hypotheses(goal).filter((local) => isLimit(goal, local));
    const positives = hypotheses(goal).flatMap((local) => positiveIn(local.type) ?? []);
    const epsilon = positives.findLast((term) => variables(goal).some(({ name }) => same(term, named(name))));
    if (given.length === 0 || !type) return [];
    const scales = subterms(goal.target)
      .flatMap((part) => sides(part, '*')?.[0] ?? [])
      .filter(({ form }) => form === 'name');
    const divisors = [
      ...(given.length > 1 ? [numeral(given.length)] : []),
      ...positives.filter((term) => term !== epsilon).slice(-2),
      ...scales.slice(0, 1).map((scale) => operator('+', apply('abs', scale), numeral(1))),
    ];
    const shares = epsilon ? [...divisors.map((divisor) => operator('/', epsilon, divisor)), epsilon] : [numeral(1)];
    return shares.flatMap((share, at): ProofStep[] => {
      const taken = takenIn(goal);
      const witnesses = given.map(() => fresh(taken, type.head === 'Nat' ? 'N' : 'δ'));
      const lines = given.map(
        ({ name }, place) =>
          `obtain ⟨${witnesses[place]}, ${fresh(taken, `h${witnesses[place]}`)}⟩ := ${name} ${argument(share)} (by positivity)`,
      );
      const witness = witnesses.map(named).reduce((a, b) => apply(type.head === 'Nat' ? 'max' : 'min', a, b));
      const script = [...lines, `refine ⟨${print(witness)}, ?_⟩`].join('\n');
      return [move(script, 'specialise', 0.6 + 0.4 * at, 0.4 * at)];
    });
  },
};
