import type { FunctionDefinition } from '../environment/definitions.js';
import type { LeanEnvironment } from '../environment/index.js';
import { evaluate, Trials } from '../refute/evaluate.js';
import { PREDICATES } from '../refute/samples.js';
import { print } from '../term/print.js';
import { mentions, named, operator, sides, type Term } from '../term/term.js';
import { componentsOver, type Value } from './components.js';
import { synthesise } from './synthesis.js';

const TRIALS = 100;

const read = (text: string): Value =>
  PREDICATES.get(text) ??
  (JSON.parse(text.replace(/'(.)'/g, (_, char: string) => String(char.codePointAt(0))).replaceAll('#', '')) as Value);

/** The name of a type among the components, if its values can be read. */
function typeName(type: Term, elements: string[]): string | undefined {
  const [from, to] = sides(type, '→') ?? [];
  if (from)
    return to!.head === 'Bool' && elements.includes(from.head) && from.head !== 'Char'
      ? `Test ${from.head}`
      : undefined;
  if (type.head !== 'List' && type.head !== 'Array') return elements.includes(type.head) ? type.head : undefined;
  const item = type.args[0] && typeName(type.args[0], elements);
  return item && !item.startsWith('Test') ? `${type.head} ${item}` : undefined;
}

/**
 * The claim that a function is one that the library can express, if it is on every trial. Once that is proved, all
 * that the library knows applies to the function.
 */
export async function libraryFormOf(
  environment: LeanEnvironment,
  { parameters, call, result }: FunctionDefinition,
): Promise<Term | undefined> {
  const elements = ['Nat', 'Int', 'Char', ...parameters.flatMap(({ name, role }) => (role === 'type' ? name : []))];
  const given = parameters.filter(({ name, role }) => role !== 'type' && role !== 'instance' && mentions(call, name));
  const types = given.map(({ type }) => typeName(type, elements));
  const isTest = result.head === 'Bool';
  const type = isTest ? 'Prop' : typeName(result, elements);
  if (!type || type.startsWith('Test') || !types.every((each) => each !== undefined)) return undefined;
  const trials = await Trials.over(environment, parameters, TRIALS, true);
  const printed =
    trials && (await evaluate(environment, `IO.println (repr (${trials.each('map', trials.concrete(print(call)))}))`));
  const line = /^\[(?:[-\d\s,#[\]]|true|false|'[^\\]')*\]$/m.exec(printed ?? '')?.[0];
  if (!trials || !line) return undefined;
  const values = read(line) as Value[];
  const chosen = values.map((_, trial) => trials.valuesAt(trial));
  const inputs = given.map(({ name }, at) => ({
    term: named(name),
    type: types[at]!,
    values: chosen.map((trial) => read(trial.get(name)!)),
  }));
  // A function that is constant on small values is not likely to stay so.
  if (new Set(values.map(String)).size < 2) return undefined;
  const found = environment.session.charged(() => synthesise(inputs, componentsOver(elements), { type, values }));
  return found && (isTest ? operator('↔', operator('=', call, named('true')), found) : operator('=', call, found));
}
