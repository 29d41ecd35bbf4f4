import { Derivation } from '../deduce/derive.js';
import { hypothesisRules, ruleOf, Rules, type Rule } from '../deduce/rules.js';
import { Writer } from '../deduce/script.js';
import type { Unfoldable } from '../knowledge/functions.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { statementsOf, within } from '../knowledge/statements.js';
import { symbolsIn, symbolsOf } from '../knowledge/symbols.js';
import { digest } from '../search/memory.js';
import { assumed } from '../search/site.js';
import { hypotheses, takenIn, type Goal } from '../term/goal.js';
import { print } from '../term/print.js';
import { operator, type Term } from '../term/term.js';
import { times, type Method, type Step } from './method.js';
import { relevant } from './premises.js';

const INFERENCES_A_SECOND = 200_000;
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

/** Chains hypotheses and theorems by `rw` and application, in a search of its own that looks at so many inferences. */
function deducing(cost: number, inferences: number): Method {
  return {
    cost,
    async propose({ goal, history, knowledge }) {
      // Induction and unfolding suit a program that nothing is known of.
      const programs = (await knowledge.functionsOf(goal)).filter(({ recursive }) => recursive);
      const isStudied = knowledge.facts.length + (await knowledge.theorems()).length > 0;
      if (
        (programs.length > 0 && !isStudied) ||
        times(history, /induction |^simp_all|^split|^cases /) > (cost > 4 ? 1 : 0)
      )
        return [];
      const { lab, facts, avoided } = knowledge;
      const key = digest(lab.context, goal.key, [inferences, facts.length, ...avoided].join());
      let scripts = lab.caches.deductions.get(key);
      if (!scripts) {
        if (lab.left < inferences / INFERENCES_A_SECOND) return [];
        const derivation = new Derivation(goal, await rulesFor(knowledge, goal));
        const styles = lab.charged(() => derivation.run(inferences)) ? [true, false] : [];
        scripts = styles.map((terse) => new Writer(takenIn(goal), terse).script(derivation.root));
        lab.caches.deductions.set(key, scripts);
      }
      return [...new Set(scripts)].map((tactic): Step => ({ tactic, kind: 'closer', cost }));
    },
  };
}

export const shortDeduction = deducing(1.72, 12_000);
export const longDeduction = deducing(5, 150_000);
