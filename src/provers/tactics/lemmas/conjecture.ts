import { lastPart } from '../../../core/leanText/names.js';
import { isWhole } from '../algebra/types.js';
import type { FunctionDefinition } from '../environment/definitions.js';
import type { LeanEnvironment } from '../environment/index.js';
import { Trials } from '../refute/evaluate.js';
import { statementOf, type GoalState } from '../term/goal.js';
import { print } from '../term/print.js';
import { mentions, named, numeral, operator, same, sides, substitute, subterms, type Term } from '../term/term.js';
import { laws, type Conjecture } from './equations.js';
import { Observers, type View } from './observers.js';
import { linearRelation, logicalRelations } from './relations.js';
import { Table, type Feature } from './table.js';

const TRIALS = 128;
const MAX_VIEWS = 8;

const isSize = ({ kind, element, family }: View): boolean => kind === 'number' && !element && family !== 'sum';
const truth = (term: Term): Feature => ({ kind: 'truth', term });

/** Views of a function's result, each with what it may be explained by. */
function questions(
  subject: FunctionDefinition,
  observers: Observers,
  asks: (family: string) => boolean,
): { view: View; others: Feature[] }[] {
  const { call, result } = subject;
  const given = subject.parameters.filter(({ name, role }) => role === 'data' && mentions(call, name));
  const inputs = given
    .flatMap(({ name, type }) => observers.viewsOf(named(name), type))
    .filter(({ term }) => !same(term, call));
  const family = lastPart(subject.name);
  const lists = given.filter(({ type }) => type.head === 'List' && type.args[0]);
  const holdsOf = (element: Term | undefined): Feature[] => {
    const type = observers.locals.find(({ name }) => name === element?.head)?.type;
    if (!element || !type) return [];
    return [
      ...given
        .filter((local) => same(local.type, type) && local.name !== element.head)
        .map(({ name }) => truth(operator('=', element, named(name)))),
      ...lists
        .filter((list) => same(list.type.args[0]!, type))
        .map(({ name }) => truth(operator('∈', element, named(name)))),
    ];
  };
  const aboutParameters = given.flatMap(({ name }) => holdsOf(named(name))).filter(({ term }) => term.head === '∈');
  const outputs = observers.viewsOf(call, result);
  if (result.head === 'Bool') outputs.push({ family, kind: 'truth', term: operator('=', call, named('true')) });
  if (result.head === 'Nat') outputs.push({ family, kind: 'truth', term: operator('=', call, numeral(0)) });
  return outputs
    .filter((view) => asks(view.family))
    .slice(0, MAX_VIEWS)
    .map((view) => {
      const alike = inputs.filter(
        (input) =>
          input.family === view.family ||
          (isSize(input) && isSize(view) && [input, view].some((one) => one.family === 'length')) ||
          (result.head === 'Bool' && input.family === 'mem'),
      );
      // An accumulator's share is told from the rest by starting it empty.
      const accumulators = lists.filter(
        ({ type }) =>
          same(type, result) && given.some((other) => other.type.head !== 'List' && !same(other.type, type.args[0]!)),
      );
      const emptied = accumulators.map(({ name }) => ({
        ...view,
        term: substitute(view.term, named(name), named('[]')),
      }));
      const others = [
        // Of two equally short explanations, the later is taken.
        ...emptied,
        ...alike.filter(({ term }) => !mentions(term, subject.name)),
        ...holdsOf(view.element),
        ...aboutParameters,
      ];
      return {
        view,
        others: others.filter(({ term }, at) => others.findIndex((other) => same(other.term, term)) === at),
      };
    });
}

/** Statements about a function, in the terms of `vocabulary`, that hold on every trial. Each has a label. */
export async function conjectures(
  environment: LeanEnvironment,
  goal: GoalState,
  subject: FunctionDefinition,
  functions: FunctionDefinition[],
  vocabulary: Term[],
): Promise<(Conjecture & { statement: string })[]> {
  if (subject.parameters.some(({ role }) => role === 'proof')) return [];
  const reached = await environment.functionsOf(goal);
  const isMeasured = ({ head }: Term): boolean =>
    /^Bool\.|\.(?:length|size|count)$/.test(head) ||
    reached.some(({ name, result }) => name === head && /^(?:Nat|Int|Bool)$/.test(result.head));
  const observers = new Observers(subject.parameters, functions, goal, vocabulary);
  const stated = vocabulary.map((term) => print(term)).join(' ');
  const text = [stated, ...functions.map(({ body }) => print(body))].join(' ');
  const isPredicate = subject.result.head === 'Bool';
  const asks = (family: string): boolean => {
    if (family === 'length')
      return (
        /\.(?:length|size)\b/.test(/Perm|Pairwise|List\.count/.test(stated) ? stated : text) ||
        (/[<≤>≥]/.test(stated) && !isPredicate && /Nat|Int/.test(subject.result.head))
      );
    return family !== 'mem' || /[∈∉]|\.contains|\.elem\b|Pairwise|Nodup/.test(text);
  };
  const asked = questions(subject, observers, asks);
  // A law about whole values is of no use to a goal that only measures them.
  const comparesValues = vocabulary
    .flatMap(subterms)
    .some((term) => sides(term, '=', '==') && !isWhole(term, goal) && !term.args.some(isMeasured));
  const groups = laws(subject, observers, text.includes('++')).filter(
    ([law]) => comparesValues || law!.label === 'append' || subject.result.head !== 'List',
  );
  const features = [
    ...asked.flatMap(({ view, others }) => [view, ...others]),
    ...groups.flat().map(({ claim }) => truth(claim)),
  ];
  const trials = features.length > 0 ? await Trials.over(environment, observers.locals, TRIALS, true) : undefined;
  const table = trials && (await Table.of(environment, trials, features));
  if (!table) return [];
  const found = groups.flatMap((group) => group.find(({ claim }) => table.always(truth(claim))) ?? []);
  for (const { view, others } of asked) {
    const claims =
      view.kind === 'truth'
        ? logicalRelations(
            table,
            view,
            others.filter(({ kind }) => kind === 'truth'),
            view.family === 'mem' || isPredicate || subject.result.head === 'Nat',
          )
        : [linearRelation(table, view, others) ?? []].flat();
    found.push(...claims.map((claim) => ({ label: view.family, claim })));
  }
  return found.map((conjecture) => ({
    ...conjecture,
    statement: statementOf(observers.localsFor(conjecture.claim), conjecture.claim),
  }));
}
