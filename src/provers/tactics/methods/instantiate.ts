import { range, tuples } from '../algebra/types.js';
import { hypotheses, introduce, partsOf, variables, type GoalState, type Local } from '../term/goal.js';
import { argument } from '../term/print.js';
import { distinct, mentions, named, numeral, valueOf, type Term } from '../term/term.js';
import type { Method, ProofStep } from './method.js';

const MAX_INSTANCES = 30;

function instances(goal: GoalState, { name, type }: Local, wide: boolean): string[] {
  const leading = introduce({ ...goal, locals: [], target: type }).locals;
  const bound = leading.slice(
    0,
    (leading.findIndex(({ role }) => role !== 'data') + leading.length + 1) % (leading.length + 1),
  );
  if (
    bound.length === 0 ||
    bound.length > 3 ||
    !bound.every((local) => ['Nat', 'Int', 'Rat'].includes(local.type.head))
  )
    return [];
  const calls = partsOf(
    goal,
    ({ form, head }) => form === 'app' && variables(goal).some((local) => local.name === head && mentions(type, head)),
  );
  const points = distinct(calls.flatMap(({ args }) => args));
  const farthest = Math.max(2, ...points.map((point) => Number(valueOf(point) ?? 0n)));
  const pools = bound.map((local): Term[] => {
    const own = variables(goal)
      .filter((other) => other.type.head === local.type.head)
      .map((other) => named(other.name));
    // A recurrence is run up to the argument that the goal asks about.
    const counted = range(bound.length === 1 && farthest < MAX_INSTANCES ? farthest + 1 : 2).map((value) =>
      numeral(value),
    );
    const more = wide ? [...(local.type.head === 'Nat' ? [] : [numeral(-1)]), numeral(2), ...calls.slice(0, 2)] : [];
    return distinct([...points.slice(0, 4), ...own.slice(0, 2), ...counted, ...more]).slice(
      0,
      MAX_INSTANCES ** (1 / bound.length),
    );
  });
  return [...tuples(pools)].map((values) => `have := ${name} ${values.map(argument).join(' ')}`);
}

/** Applies hypotheses about all numbers to the numbers in sight, as a functional equation or a recurrence needs. */
export const instantiate: Method = {
  cost: 2,
  propose({ goal, history }) {
    if (history.length > 3) return [];
    const scripts = [false, true].map((wide) => hypotheses(goal).flatMap((local) => instances(goal, local, wide)));
    return scripts.flatMap((lines, at): ProofStep[] => {
      const script = lines.join('\n');
      const general = hypotheses(goal)
        .filter(({ name }) => script.includes(`:= ${name} `))
        .map(({ name }) => name);
      const tactic = `${script}\nclear ${general.join(' ')}\ngrind`;
      return lines.length > 0 ? [{ tactic, kind: 'closer', cost: 2 + 1.5 * at, seconds: 1 }] : [];
    });
  },
};
