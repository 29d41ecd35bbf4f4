import { Forms, type Form, type Pattern } from '../deduce/forms.js';
import { ruleOf } from '../deduce/rules.js';
import type { LeanEnvironment } from '../environment/index.js';
import { statementsOf } from '../environment/statements.js';
import { symbolsIn, symbolsOf } from '../environment/symbols.js';
import type { Theorem } from '../environment/theorems.js';
import { constantsOf, type GoalState } from '../term/goal.js';
import { sides, subterms } from '../term/term.js';
import { hintsFor, simpFor } from './hints.js';
import { withList, type Method, type ProofStep } from './method.js';

const FEW = 4;
const MANY = 12;
const SINGLES = 6;

/** The theorems that share the most telling symbols with a goal, and have few others. */
export function relevant(wanted: Set<string>, theorems: Theorem[]): Theorem[] {
  const symbols = theorems.map(({ statement }) => [...symbolsOf(statement)]);
  const counts = new Map<string, number>();
  for (const symbol of symbols.flat()) counts.set(symbol, (counts.get(symbol) ?? 0) + 1);
  const weight = (some: string[]): number =>
    some.reduce((sum, symbol) => sum + Math.log(1 + theorems.length / counts.get(symbol)!), 0);
  return theorems
    .map((theorem, at) => {
      const shared = weight(symbols[at]!.filter((symbol) => wanted.has(symbol)));
      const nearness = 1 + 1 / (2 + (theorems.length - at) / 4);
      return { theorem, score: (shared * shared * nearness) / (1 + weight(symbols[at]!)) };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ theorem }) => theorem);
}

/** The theorems that `simp` would not loop on, and whose left sides have no function that the goal lacks. */
async function usableBySimp(environment: LeanEnvironment, goal: GoalState, theorems: Theorem[]): Promise<Set<string>> {
  const statements = await statementsOf(environment.session, theorems);
  const functions = [...(await environment.functionsOf(goal)).flatMap(({ uses }) => uses), ...constantsOf(goal)];
  const forms = new Forms();
  const isUsable = ({ name }: Theorem): boolean => {
    const statement = statements.get(name);
    const { conclusion, binders } = statement ? ruleOf(name, statement, [], 0) : {};
    if (!conclusion) return true;
    const [left, right] = (sides(conclusion, '=', '↔') ?? [conclusion]) as [Pattern, Pattern?];
    const foreign = subterms(left).some(
      ({ form, head }) =>
        form === 'app' && !functions.includes(head) && !binders!.some((binder) => binder.name === head),
    );
    // `simp` orders a rule that only permutes its variables.
    const grows = right && forms.of(right).size > forms.of(left).size;
    return !foreign && !(grows && subterms(forms.of(right)).some((part) => forms.match(left, part as Form, [])));
  };
  return new Set(theorems.filter(isUsable).map(({ name }) => name));
}

/** Gives `simp` and `grind` the project's own theorems that bear on the goal. Open ones come last. */
export const premises: Method = {
  cost: 1.5,
  async propose({ goal, history, environment }) {
    const given = environment.session.piece.premises.map(({ name }) => name).filter((name) => environment.allows(name));
    const ranked = relevant(symbolsIn(goal), await environment.theorems());
    if (ranked.length + given.length === 0) return [];
    const functions = (await hintsFor(environment, goal)).grind;
    const rewrites = await usableBySimp(environment, goal, ranked.slice(0, 2 * MANY));
    const forSimp = (theorems: string[]): string[] =>
      theorems.filter((name) => rewrites.has(name) || given.includes(name));
    const steps = new Map<string, ProofStep>();
    const offer = (theorems: string[], base: number): void => {
      const cost = base + (history.length > 0 ? 0.6 : 0);
      const tactics = [
        withList(simpFor(goal), [...forSimp(theorems), ...environment.erasures]),
        withList('grind +lax', theorems),
        withList('grind +lax', [...theorems, ...functions]),
      ];
      for (const [at, tactic] of tactics.entries()) {
        if ((at === 0 ? forSimp(theorems) : theorems).length > 0 && !steps.has(tactic))
          steps.set(tactic, { tactic, kind: 'closer', cost: cost + 0.4 * at });
      }
    };
    const names = (theorems: Theorem[], count: number): string[] => theorems.slice(0, count).map(({ name }) => name);
    const proved = ranked.filter(({ open }) => !open);
    // One theorem at a time is the least likely to send `simp` astray.
    for (const { name, open } of ranked.filter((theorem) => rewrites.has(theorem.name)).slice(0, SINGLES)) {
      const tactic = withList(simpFor(goal), [name, ...environment.erasures]);
      steps.set(tactic, { tactic, kind: 'quick', cost: open ? 2.6 : 1.8, seconds: 0.8 });
    }
    offer(given, 1.5);
    offer(names(proved, FEW), 2);
    offer(names(ranked, FEW), 2.8);
    offer(names(proved, MANY), 4);
    offer(names(ranked, MANY), 5.5);
    return [...steps.values()];
  },
};
