import type { FunctionDefinition } from '../environment/definitions.js';
import type { Loop } from '../lemmas/candidates.js';
import { invariantsOf, type Tracer } from '../lemmas/invariants.js';
import { fresh, hypotheses, partsOf, takenIn, type GoalState, type Local } from '../term/goal.js';
import { argument, print } from '../term/print.js';
import {
  apply,
  armsOf,
  subterms,
  closedSubterms,
  mentions,
  named,
  namesIn,
  operator,
  replaceWords,
  rewrite,
  substitute,
  wordsOf,
  type Term,
} from '../term/term.js';
import { times, type Method, type ProofStep } from './method.js';

/** Every recursive call has, in this place, the parameter itself. */
function isPassedOn({ name, call, body }: FunctionDefinition, place: number): boolean {
  return subterms(body).every(({ head, args }) => head !== name || args[place]?.head === call.args[place]!.head);
}

function isTailRecursive({ name, body }: FunctionDefinition): boolean {
  const isTail = (term: Term): boolean => {
    const { form, head, args } = term;
    const ends =
      form === 'match'
        ? armsOf(term).map((arm) => arm.body)
        : head.startsWith('if ')
          ? args.slice(1)
          : ['let', '&&', '||'].includes(head)
            ? [args[1]!]
            : [];
    const calls = (parts: Term[]): number => parts.flatMap(subterms).filter((part) => part.head === name).length;
    return head === name ? calls(args) === 0 : calls(args) === calls(ends) && ends.every(isTail);
  };
  return isTail(body);
}

function loopAt(goal: GoalState, definition: FunctionDefinition, call: Term, about: Local[]): Loop | undefined {
  const parameters = definition.call.args.map((arg) => definition.parameters.find(({ name }) => name === arg.head));
  if (call.args.length !== parameters.length || !parameters.every((local) => local !== undefined)) return undefined;
  const taken = new Set([
    ...takenIn(goal),
    ...wordsOf(print(definition.body)).filter((word) => !parameters.some(({ name }) => name === word)),
  ]);
  const names = new Map(parameters.map(({ name }) => [name, named(fresh(taken, name))]));
  const state = parameters.map((local, at) => ({
    ...local,
    name: names.get(local.name)!.head,
    type: rewrite(local.type, ({ head }) => names.get(head)),
    start: call.args[at]!,
    // A `match` may hide the parameter behind a pattern of the same name.
    changes: !isPassedOn(definition, at) || definition.matched.includes(at),
  }));
  const claim = about.reduceRight((rest, { type }) => operator('→', type, rest), goal.target);
  return { call, result: definition.result, state, claim };
}

/** Runs a copy of the function that prints as it is entered. */
function tracer(definition: FunctionDefinition, { call, state, result }: Loop): Tracer {
  const renamed = new Map(definition.call.args.map(({ head }, at) => [head, state[at]!.name]));
  renamed.set(definition.name, 'watched');
  const body = replaceWords(print(definition.body), (word) => renamed.get(word));
  const binders = state.map(({ name, type }) => `(${name} : ${print(type)})`).join(' ');
  return (row) =>
    `(let rec watched ${binders} : ${print(result)} := dbgTrace (toString ${row}) fun _ => (${body}); ` +
    `ptrAddrUnsafe (watched ${call.args.map(argument).join(' ')}) != 0)`;
}

/** Restates a claim about a loop for every state that satisfies an invariant, which is found by running the loop. */
export const invariant: Method = {
  cost: 1.08,
  async propose({ goal, history, environment }) {
    if (times(history, 'induction', 'cases', 'unfold', 'constructor', 'witness') > 0) return [];
    const isConditional = (term: Term): boolean =>
      term.head.startsWith('if ') && namesIn(term).some((name) => environment.isOwn(name));
    if (closedSubterms(goal.target).some((term) => term !== goal.target && isConditional(term))) return [];
    const steps: ProofStep[] = [];
    for (const definition of (await environment.functionsOf(goal)).filter(({ recursive }) => recursive)) {
      const [call, ...others] = partsOf(goal, ({ head }) => head === definition.name);
      const isFirstStep =
        call?.args.some(({ form }) => form !== 'name') || definition.loops || (call?.args.length ?? 0) > 2;
      const starts =
        isFirstStep &&
        isTailRecursive(definition) &&
        !call?.args.flatMap(namesIn).some((name) => environment.isOwn(name));
      const about = hypotheses(goal).filter(({ type }) => mentions(type, definition.name));
      const loop = call && others.length === 0 && starts ? loopAt(goal, definition, call, about) : undefined;
      const found = loop && (await invariantsOf(environment, goal, loop, tracer(definition, loop)));
      if (!loop || !found || found.changing.length === 0) continue;
      const { changing, invariants } = found;
      // With nothing to tie the state to its start, the general claim would be false.
      if (
        invariants.length === 0 &&
        changing.some(({ start }) =>
          namesIn(start).some((name) => mentions(substitute(loop.claim, loop.call, named('_')), name)),
        )
      )
        continue;
      const general = apply(
        definition.name,
        ...loop.state.map((local) => (changing.includes(local) ? named(local.name) : local.start)),
      );
      const claim = invariants.reduceRight(
        (rest, each) => operator('→', each, rest),
        substitute(loop.claim, loop.call, general),
      );
      const binders = changing.map(({ name, type }) => `(${name} : ${print(type)})`).join(' ');
      const first = changing.map(({ start }) => argument(start));
      const taken = new Set([...takenIn(goal), ...changing.map(({ name }) => name)]);
      const introduced = [
        ...changing.map(({ name }) => name),
        ...[...invariants, ...about].map(() => fresh(taken, 'inv')),
      ];
      const outcomes = about.map(({ name }) => name);
      // The general claim is the first goal that this leaves. The others say that the invariants hold at the start.
      const lines = [
        `refine (?_ : ∀ ${binders},\n    ${print(claim)})\n  ${[...first, ...invariants.map(() => '?_'), ...outcomes].join(' ')}`,
        ...(outcomes.length > 0 ? [`clear ${outcomes.join(' ')}`] : []),
        `intro ${introduced.join(' ')}`,
        `fun_induction ${print(general)}`,
      ];
      steps.push({
        tactic: lines.join('\n'),
        kind: 'move',
        tags: ['induction', 'invariant'],
        cost: 1.08,
        childCost: -1.2,
        seconds: 1.5,
      });
    }
    return steps;
  },
};
