import {
  fresh,
  hypotheses,
  introduce,
  isVariable,
  propositions,
  takenIn,
  variables,
  type Local,
} from '../term/goal.js';
import { print } from '../term/print.js';
import { mentions, type Term } from '../term/term.js';
import { hintsFor } from './hints.js';
import { closer, isTagged, move, times, withList, type Method, type MethodInput, type ProofStep } from './method.js';

/** Each induction inside another is this much less likely to help. */
const NESTING = 2.4;
/** Lean's own order on numbers is an inductive predicate too, and these have tactics of their own. */
const ARITHMETIC = /^(?:Nat\.le|Int\.|Eq$|HEq$|Or$|Exists$|False$|True$|Nonempty$)/;

/** The ways to start an induction on a derivation, best first. Indices that are not variables are named first. */
async function inductionsOn({ goal, environment }: MethodInput, { name, type }: Local): Promise<string[]> {
  const [first] = await environment.constructorsOf(type.head);
  let [signature, explicit] = [first?.type, 0];
  for (let at = 0; signature && at < first!.parameters; at++, signature = signature.args[1])
    explicit += Number((signature.bound?.bracket ?? '(') === '(');
  const indices = type.args.slice(Math.min(explicit, type.args.length - 1));
  const taken = takenIn(goal);
  const fixed = indices.filter(
    (index, at) => !isVariable(goal, index) || indices.findIndex(({ head }) => head === index.head) < at,
  );
  const naming = fixed.map(
    (index) => `generalize ${fresh(taken, 'e')} : ${print(index)} = ${fresh(taken, 'i')} at ${name}\n`,
  );
  const others = variables(goal).filter(
    (other) =>
      other.type.head !== '→' &&
      propositions(goal).some((term) => mentions(term, other.name)) &&
      (!mentions(type, other.name) ||
        (fixed.some((index) => mentions(index, other.name)) && !indices.some(({ head }) => head === other.name))),
  );
  const plain = `${naming.join('')}induction ${name}`;
  return others.length > 0 ? [`${plain} generalizing ${others.map((other) => other.name).join(' ')}`, plain] : [plain];
}

/** Induction on the derivation of an inductive predicate, and inversion of it. */
export const ruleInduction: Method = {
  cost: 0.7,
  async propose(input) {
    const { goal, history, environment } = input;
    const { constants } = environment.session;
    const derivations = hypotheses(goal).filter(
      ({ type }) =>
        constants.get(type.head)?.kind === 'predicate' && type.form === 'app' && !ARITHMETIC.test(type.head),
    );
    if (derivations.length === 0) return [];
    const isBuilt = ({ form, head }: Term): boolean =>
      constants.get(head)?.kind === 'constructor' || ['::', '[]', '+', '(□, □)'].includes(head) || form === 'number';
    const { grind } = await hintsFor(environment, goal);
    const finish = withList('grind', grind);
    const depth = times(history, 'induction');
    const steps: ProofStep[] = [];
    for (const local of derivations) {
      const { name, type } = local;
      const penalty = environment.ownKind(type.head) ? 0 : environment.isAboutPrograms ? 3 : 0.4;
      const invertible = type.args.some(isBuilt);
      const inversions = 0.25 * times(history, 'cases');
      steps.push(
        move(
          `cases ${name}`,
          'cases',
          penalty + inversions + (invertible ? 0.7 : 2.3),
          inversions + (invertible ? 0.3 : 1.8),
        ),
      );
      const cost = penalty + (invertible ? 2 : 1.3) + NESTING * depth;
      if (cost > 4.5 || isTagged(history.at(-1), 'hypothesis')) continue;
      const others = derivations.filter(
        (other) => other !== local && other.type.args.some(({ head }) => mentions(type, head)),
      );
      for (const [at, induction] of (await inductionsOn(input, local)).entries()) {
        steps.push(move(induction, 'induction', cost + 0.3 + 0.5 * at, cost - 1 + 0.5 * at));
        if (at > 0 || depth > 0) continue;
        steps.push(closer(`${induction} <;> ${finish}`, cost, 1));
        for (const other of others.slice(0, 2))
          steps.push(closer(`${induction} <;> cases ${other.name} <;> ${finish}`, cost + 0.1, 1));
      }
    }
    return steps;
  },
};

/** Induction by a principle that the project has proved for itself: a theorem whose conclusion is its own motive. */
export const ownPrinciples: Method = {
  cost: 2.1,
  async propose({ goal, history, environment }) {
    if (times(history, 'induction') > 0) return [];
    const own = (await environment.premises.own()).filter(({ name }) => /ind|rec|elim|cases/i.test(name));
    const statements = await environment.premises.statements(own.map(({ name }) => ({ name, own: true })));
    return [...statements].flatMap(([principle, statement]) => {
      const { locals, target } = introduce({ ...goal, locals: [], target: statement });
      const subject = locals.find(({ name }) => name === target.args.at(-1)?.head);
      if (!subject || !locals.some(({ name }) => name === target.head)) return [];
      const fitting = goal.locals.filter(({ type }) => type.head === subject.type.head).slice(-2);
      return fitting.map(({ name }) => move(`induction ${name} using ${principle}`, 'induction', 2.1, 0.6));
    });
  },
};
