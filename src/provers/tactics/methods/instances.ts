import { numberType } from '../algebra/types.js';
import { hypotheses } from '../term/goal.js';
import { sides } from '../term/term.js';
import { hintsFor, simpFor } from './hints.js';
import { times, withList, type Method } from './method.js';

const arithmetic = (name: string): [string, string[]] => [name, [`H${name}.h${name}`, `${name}.${name.toLowerCase()}`]];

/** The projections that stand between a class's notation and its instance. */
const PROJECTIONS = new Map<string, string[]>([
  ...['Add', 'Sub', 'Mul', 'Div', 'Mod', 'Append', 'Pow'].map(arithmetic),
  ['HMul', ['HMul.hMul']],
  ['SMul', ['HSMul.hSMul', 'SMul.smul']],
  ...['Neg', 'Inv', 'Max', 'Min', 'Dvd', 'BEq', 'LE', 'LT', 'Union', 'Inter'].map((name): [string, string[]] => [
    name,
    [`${name}.${name.toLowerCase()}`],
  ]),
  ['Zero', ['OfNat.ofNat', 'Zero.zero']],
  ['One', ['OfNat.ofNat', 'One.one']],
  ['Membership', ['Membership.mem']],
  ['HasSubset', ['HasSubset.Subset']],
  ['EmptyCollection', ['EmptyCollection.emptyCollection']],
  ['Functor', ['Functor.map']],
  ['Monad', ['Bind.bind', 'Pure.pure', 'Functor.map']],
]);

/** Looks through the project's instances of `+`, `≤` and the like, to the definitions behind them. */
export const instances: Method = {
  cost: 1.3,
  async propose({ goal, history, environment }) {
    const classOf = (text: string): string => /: (\w+) /.exec(text.replace(/\[.*?\]|\(.*?\)|\{.*?\}/g, '_'))?.[1] ?? '';
    const own = environment.definitions.filter(({ kind, text }) => kind === 'def' && PROJECTIONS.has(classOf(text)));
    const projections = own.flatMap(({ text }) => PROJECTIONS.get(classOf(text))!);
    if (projections.length === 0 || times(history, 'instances') > 1) return [];
    const behind = environment.definitions.filter((one) => one.kind === 'def' && !one.recursive && !own.includes(one));
    const { simp } = await hintsFor(environment, goal);
    const names = [...projections, ...behind.map(({ name }) => name), ...simp, ...environment.erasures];
    // `simp` would open the comparisons between numbers too, and could not close them again.
    const orders = projections.filter((name) => /^L[ET]\./.test(name));
    const places = [
      ...hypotheses(goal).map(({ name, type }) => [`conv at ${name} => whnf`, type] as const),
      ['conv => whnf', goal.target] as const,
    ];
    const comparisons = places.filter(
      ([, claim]) =>
        orders.length > 0 &&
        sides(claim, '≤', '<') &&
        !numberType(claim, goal) &&
        claim.args.every(({ form }) => form !== 'app'),
    );
    const opening =
      comparisons.length > 0 && times(history, 'instances') === 0
        ? comparisons.map(([tactic]) => tactic).join('\n')
        : `${withList(
            'simp only',
            projections.filter((name) => !orders.includes(name)),
          )} at *`;
    return [
      { tactic: `${withList(simpFor(goal), names)} <;> rfl`, kind: 'closer', cost: 1.3 },
      { tactic: opening, kind: 'move', tags: ['instances', 'rewrite'], cost: 1.5, childCost: 0.4 },
    ];
  },
};
