import { hypothesisRules, ruleOf, Rules, type Rule } from './rules.js';
import type { Unfoldable } from '../knowledge/functions.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { statementsOf, within } from '../knowledge/statements.js';
import { symbolsIn, symbolsOf } from '../knowledge/symbols.js';
import { assumed } from '../search/site.js';
import { hypotheses, type Goal } from '../term/goal.js';
import { print } from '../term/print.js';
import { operator, type Term } from '../term/term.js';
import { relevant } from '../methods/premises.js';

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

/** A goal's hypotheses and definitions, with the theorems of the project and the library that bear on it. */
export async function rulesFor(knowledge: Knowledge, goal: Goal): Promise<Rules> {
  const { lab, facts } = knowledge;
  const definitions = [...(await knowledge.functionsOf(goal)), ...(await knowledge.libraryFunctionsOf(goal))].filter(
    ({ recursive, body }) => !recursive && body.form !== 'raw' && !body.head.startsWith('if '),
  );
  const symbols = new Set([...symbolsIn(goal), ...definitions.flatMap(({ body }) => [...symbolsOf(print(body))])]);
  const theorems = await knowledge.theorems();
  const own = [
    ...facts.map((fact) => ({ ...fact, open: false })),
    ...(theorems.length > MAX_OWN ? relevant(symbols, theorems).slice(0, MAX_OWN) : theorems),
  ];
  const library = within(await knowledge.library(), symbols, MAX_LIBRARY).filter(({ name }) => knowledge.allows(name));
  const statements = await statementsOf(lab, [...own, ...library], `${assumed(facts).join('\n')}\n`);
  const costs = new Map(own.map(({ name, open }) => [name, open ? COST.open : COST.own]));
  const rules = lab.charged(() =>
    [...statements].map(([name, statement]) => ruleOf(name, statement, [], costs.get(name) ?? COST.library)),
  );
  return new Rules([
    ...hypotheses(goal).flatMap((local) => hypothesisRules(local, goal.locals)),
    ...rules.sort((a, b) => a.cost - b.cost),
    ...definitions.map(definingRule),
  ]);
}
