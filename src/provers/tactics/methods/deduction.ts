import { hang } from '../../../core/text.js';
import { Derivation } from '../deduce/derive.js';
import { hypothesisRules, ruleOf, Rules, type Rule } from '../deduce/rules.js';
import { Writer } from '../deduce/script.js';
import type { Unfoldable } from '../knowledge/functions.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { statementsOf, within } from '../knowledge/statements.js';
import { symbolsIn, symbolsOf } from '../knowledge/symbols.js';
import { digest } from '../search/memory.js';
import { assumed } from '../search/site.js';
import { fresh, hypotheses, introduce, takenIn, variables, type Goal } from '../term/goal.js';
import { print } from '../term/print.js';
import { operator, sides, type Term } from '../term/term.js';
import { times, type Method, type Step } from './method.js';
import { relevant } from './premises.js';

const SLICE = 500;
const MAX_OWN = 60;
const MAX_LIBRARY = 320;
/** An open theorem gives only a conditional proof. */
const COST = { own: 0.7, library: 1, open: 2, definition: 1 };

function definingRule({ name, parameters, call, body }: Unfoldable): Rule {
  const statement = parameters.reduceRight<Term>(
    (inner, local) => ({
      form: 'binder',
      head: '∀',
      args: [local.type, inner],
      bound: { name: local.name, bracket: '{' },
    }),
    operator('=', call, body),
  );
  return { ...ruleOf(name, statement, [], COST.definition), unfolds: true };
}

async function rulesFor(knowledge: Knowledge, goal: Goal): Promise<Rules> {
  const { lab, facts } = knowledge;
  const definitions = [...(await knowledge.functionsOf(goal)), ...(await knowledge.libraryFunctionsOf(goal))].filter(
    ({ recursive, body }) => !recursive && body.form !== 'raw' && !body.head.startsWith('if '),
  );
  const symbols = new Set([...symbolsIn(goal), ...definitions.flatMap(({ body }) => [...symbolsOf(print(body))])]);
  const own = [
    ...facts.map((fact) => ({ ...fact, open: false })),
    ...relevant(symbols, await knowledge.theorems()).slice(0, MAX_OWN),
  ];
  const library = within(await knowledge.library(), symbols, MAX_LIBRARY).filter(({ name }) => knowledge.allows(name));
  const statements = await statementsOf(lab, [...own, ...library], `${assumed(facts).join('\n')}\n`);
  const costs = new Map(own.map(({ name, open }) => [name, open ? COST.open : COST.own]));
  const rules = [...statements].map(([name, statement]) =>
    ruleOf(name, statement, [], costs.get(name) ?? COST.library),
  );
  return new Rules([
    ...hypotheses(goal).flatMap((local) => hypothesisRules(local, goal.locals)),
    ...rules.sort((a, b) => a.cost - b.cost),
    ...definitions.map(definingRule),
  ]);
}

/** Steps after which a goal is still much as it was stated. */
const MILD = /^(?:intro|obtain|simp only|subst|constructor|refine ⟨|rcases)/;

/** A terse script and a full one, or none. */
async function derived(knowledge: Knowledge, stated: Goal, seconds: number): Promise<string[]> {
  const { lab } = knowledge;
  const goal = introduce(stated);
  const derivation = new Derivation(goal, await rulesFor(knowledge, goal));
  const until = lab.spent + seconds;
  while (lab.spent < until && !derivation.over) lab.charged(() => derivation.run(SLICE));
  const names = goal.locals.slice(stated.locals.length).map(({ name }) => name);
  const opening = names.length > 0 ? `intro ${names.join(' ')}\n` : '';
  const styles = derivation.root.proof ? [true, false] : [];
  return styles.map((terse) => opening + new Writer(takenIn(goal), terse).script(derivation.root));
}

async function eachWay(knowledge: Knowledge, goal: Goal, seconds: number): Promise<string[]> {
  const [left, right] = sides(goal.target, '↔') ?? [];
  const way = (from: Term, to: Term): Promise<string[]> =>
    derived(knowledge, { ...goal, target: operator('→', from, to) }, seconds);
  const forwards = left && right ? await way(left, right) : [];
  const backwards = forwards.length > 0 ? await way(right!, left!) : [];
  return backwards.map((script, at) => `constructor\n· ${hang(forwards[at]!, 2)}\n· ${hang(script, 2)}`);
}

/** Chains hypotheses and theorems by `rw` and application, in a search of its own that takes about `seconds`. */
function deducing(cost: number, seconds: number, otherSteps: number): Method {
  return {
    cost,
    async propose({ goal, history, knowledge }) {
      const { lab, facts, avoided } = knowledge;
      // Induction and unfolding suit a program that nothing is known of.
      const isPlain =
        !knowledge.isAboutPrograms ||
        knowledge.definitions.every(({ recursive, text }) => !recursive && !/fold|let rec/.test(text));
      const isStudied = isPlain || facts.length + (await knowledge.theorems()).length > 0;
      if (!isStudied || history.length - times(history, MILD) > otherSteps) return [];
      const key = digest(lab.context, goal.key, [seconds, facts.length, ...avoided].join());
      let scripts = lab.caches.deductions.get(key);
      if (!scripts) {
        if (lab.left < seconds / 2) return [];
        scripts = await derived(knowledge, goal, seconds);
        if (scripts.length === 0) scripts = await eachWay(knowledge, goal, seconds / 2);
        lab.caches.deductions.set(key, scripts);
      }
      return [...new Set(scripts)].map((tactic): Step => ({ tactic, kind: 'closer', cost }));
    },
  };
}

export const shortDeduction = deducing(1.58, 0.12, 1);
export const longDeduction = deducing(3.1, 0.7, 0);

/** Most lemmas about division need a divisor to be positive. */
export const zeroOrPositive: Method = {
  cost: 2.6,
  propose({ goal, history }) {
    if (history.length > times(history, /^intro|^constructor/) || !/[/∣%]|\.(?:gcd|lcm) /.test(goal.key)) return [];
    const positive = fresh(takenIn(goal), 'hpos');
    return variables(goal)
      .filter(({ name, type }) => type.head === 'Nat' && !goal.key.includes(`(0 : Nat) < ${name}\n`))
      .slice(0, 3)
      .map(({ name }, at) => ({
        tactic: `obtain rfl | ${positive} := Nat.eq_zero_or_pos ${name}`,
        kind: 'move',
        cost: 2.6 + 0.1 * at,
        toll: 0.8,
      }));
  },
};
