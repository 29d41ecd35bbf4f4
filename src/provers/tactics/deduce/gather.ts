import { hypothesisRules, ruleOf, Rules, type Rule } from './rules.js';
import type { FunctionDefinition } from '../environment/functions.js';
import type { LeanEnvironment } from '../environment/index.js';
import { statementsOf, within } from '../environment/statements.js';
import { symbolsIn, symbolsOf } from '../environment/symbols.js';
import { assumed } from '../search/site.js';
import { hypotheses, type GoalState } from '../term/goal.js';
import { print } from '../term/print.js';
import { operator, type Term } from '../term/term.js';
import { relevant } from '../methods/premises.js';

const MAX_OWN = 60;
const MAX_LIBRARY = 320;
/** An open theorem gives only a conditional proof. */
const COST = { own: 0.7, library: 1, open: 2, definition: 1 };

function definingRule({ name, parameters, call, body }: FunctionDefinition): Rule {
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
export async function rulesFor(environment: LeanEnvironment, goal: GoalState): Promise<Rules> {
  const { session, facts } = environment;
  const definitions = [
    ...(await environment.functionsOf(goal)),
    ...(await environment.libraryFunctionsOf(goal)),
  ].filter(({ recursive, body }) => !recursive && body.form !== 'raw' && !body.head.startsWith('if '));
  const symbols = new Set([...symbolsIn(goal), ...definitions.flatMap(({ body }) => [...symbolsOf(print(body))])]);
  const theorems = await environment.theorems();
  const own = [
    ...facts.map((fact) => ({ ...fact, open: false })),
    ...(theorems.length > MAX_OWN ? relevant(symbols, theorems).slice(0, MAX_OWN) : theorems),
  ];
  const library = within(await environment.library(), symbols, MAX_LIBRARY).filter(({ name }) =>
    environment.allows(name),
  );
  const statements = await statementsOf(session, [...own, ...library], `${assumed(facts).join('\n')}\n`);
  const costs = new Map(own.map(({ name, open }) => [name, open ? COST.open : COST.own]));
  const rules = session.charged(() =>
    [...statements].map(([name, statement]) => ruleOf(name, statement, [], costs.get(name) ?? COST.library)),
  );
  return new Rules([
    ...hypotheses(goal).flatMap((local) => hypothesisRules(local, goal.locals)),
    ...rules.sort((a, b) => a.cost - b.cost),
    ...definitions.map(definingRule),
  ]);
}
