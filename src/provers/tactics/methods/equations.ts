import { print } from '../term/print.js';
import { fresh, hypotheses, introduce, takenIn, variables, type GoalState, type Local } from '../term/goal.js';
import { binder, mentions, sides, subterms, valueOf } from '../term/term.js';
import { isTagged, move, times, withList, type Method, type ProofStep } from './method.js';
import { location } from './unfold.js';

const MAX_LISTED = 3000;

/** The local function that a hypothesis defines outright, as `∀ x, f x = 2 * x` does. */
function definedBy(goal: GoalState, { type }: Local): string | undefined {
  const { locals, target } = introduce({ ...goal, locals: [], target: type });
  const [left, right] = sides(target, '=', '↔') ?? [];
  const call = left?.head === '∈' ? { head: left.args[1]!.head, args: [left.args[0]!] } : left;
  if (!call || locals.length === 0 || !variables(goal).some(({ name }) => name === call.head)) return undefined;
  const isGeneral = call.args.every(({ head }) => locals.some(({ name }) => name === head));
  return isGeneral && !mentions(right!, call.head) ? call.head : undefined;
}

/** Writes out a finite set of whole numbers that a hypothesis describes, within the largest number that it names. */
function listed(goal: GoalState, { name, type }: Local): ProofStep[] {
  const [member, test] = (type.head === '∀' && sides(type.args[1]!, '↔')) || [];
  const set = member && sides(member, '∈')?.[1];
  const [element] = type.args;
  if (!test || set?.type !== 'Finset' || set.form !== 'name' || !['Nat', 'Int'].includes(element!.head)) return [];
  const bound = subterms(test).reduce((most, part) => Math.max(most, Number(valueOf(part) ?? 0)), 0);
  if (bound === 0 || bound > MAX_LISTED) return [];
  const x = fresh(takenIn(goal), 'x');
  const range = `Finset.Icc ${element!.head === 'Nat' ? '0' : `(-${bound})`} ${bound}`;
  const bounding = subterms(test).some(({ head }) => head === '∣') ? 'grind [→ Nat.le_of_dvd]' : 'grind';
  const tactic = [
    `obtain rfl : ${set.head} = (${range}).filter (${print(binder('fun', type.bound!.name, element!, test))}) := by`,
    `  ext ${x}`,
    `  rw [${name}, Finset.mem_filter, Finset.mem_Icc, iff_and_self]`,
  ];
  return [bounding, 'intro _\n  constructor <;> nlinarith'].map((proof, at) => ({
    ...move([...tactic, `  ${proof}`].join('\n'), 'subst', 0.9 + at, 0),
    seconds: 1.5,
  }));
}

/** Rewrites with the hypotheses that define a function or a set, and with an induction hypothesis that is an equation. */
export const rewriteWithHypotheses: Method = {
  cost: 0.35,
  propose({ goal, history }) {
    const steps = hypotheses(goal).flatMap((local) => listed(goal, local));
    const defining = hypotheses(goal).filter((local) => definedBy(goal, local));
    if (defining.length > 0 && times(history, 'rewrite') < 2) {
      const others = { ...goal, locals: goal.locals.filter((local) => !defining.includes(local)) };
      const at = location(others, (term) => defining.some((local) => mentions(term, definedBy(goal, local)!)));
      steps.push(
        move(
          withList(
            'simp only',
            defining.map(({ name }) => name),
          ) + at,
          'rewrite',
          0.7,
          0,
        ),
      );
    }
    for (const { name, type } of isTagged(history.at(-1), 'unfold') ? hypotheses(goal) : []) {
      if (name.startsWith('ih') && sides(type, '=')) steps.push(move(`rw [${name}]`, 'hypothesis', 0.35, 0));
    }
    return steps;
  },
};
