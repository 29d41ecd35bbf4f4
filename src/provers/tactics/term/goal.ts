import { CONNECTIVES, RELATIONS } from './notation.js';
import { parse } from './parse.js';
import { joinBinders, print } from './print.js';
import {
  closedSubterms,
  distinct,
  named,
  namesIn,
  replaceWords,
  sides,
  substitute,
  wordsOf,
  type Term,
} from './term.js';

export interface Local {
  name: string;
  type: Term;
  role: 'type' | 'instance' | 'data' | 'proof';
  /** For a `let`. */
  value?: Term;
}

export interface GoalState {
  /** Equal for equal goals. */
  key: string;
  /** Its case name. */
  tag: string | undefined;
  locals: Local[];
  target: Term;
  /** What `rename_i` must be given before a step can use the names in `locals`. */
  renames: string[];
}

/** Makes Lean print each function by its full name, and every type that it would need to read the text back. */
export const PRINTING = [
  'pp.fieldNotation false',
  'pp.fullNames true',
  'pp.numericTypes true',
  'pp.coercions.types true',
  'pp.funBinderTypes true',
  'pp.deepTerms true',
  'pp.structureInstances false',
]
  .map((option) => `set_option ${option} in `)
  .join('');

const MATHLIB_NAMES = new Map(Object.entries({ ℕ: 'Nat', ℤ: 'Int', ℚ: 'Rat' }));
const INDEXED_TYPES = ['Fin', 'Vector', 'BitVec', 'ZMod'];

function resultOf(type: Term): Term {
  return type.head === '→' || type.head === '∀' ? resultOf(type.args[1]!) : type;
}

export function isProposition(type: Term, locals: Local[]): boolean {
  const { head, form, args } = resultOf(type);
  if ([...RELATIONS, ...CONNECTIVES, '∃', 'True', 'False'].includes(head) || head.startsWith('if ')) return true;
  if (form === 'raw') return !head.startsWith('{');
  const local = locals.find(({ name }) => name === head);
  if (local) return resultOf(local.type).head === 'Prop';
  if (form !== 'app' || INDEXED_TYPES.includes(head)) return false;
  // A type is applied to types, and a predicate to values.
  const isValue = (arg: Term): boolean =>
    arg.form === 'app'
      ? arg.args.some(isValue)
      : arg.form === 'name'
        ? (locals.find(({ name }) => name === arg.head)?.role ??
            (/(?:^|\.)\p{Ll}[^.]*$/u.test(arg.head) ? 'data' : 'type')) !== 'type'
        : !['×', '→', '⊕'].includes(arg.head);
  return args.some(isValue);
}

function roleOf(name: string, type: Term, earlier: Local[]): Local['role'] {
  if (/^inst(?:✝|$|_\d)/.test(name)) return 'instance';
  if (['Type', 'Sort'].includes(resultOf(type).head) || /^(?:Type|Sort)\b/.test(type.head)) return 'type';
  return isProposition(type, earlier) ? 'proof' : 'data';
}

const NAME_FAMILIES = ['x y z w', 'xs ys zs ws', 'i j k'].map((names) => names.split(' '));

/** `base`, a name of its kind, or the first of `base1`, `base2`, … that is free. It is then taken. */
export function fresh(taken: Set<string>, base: string): string {
  let name =
    [base, ...(NAME_FAMILIES.find((names) => names.includes(base)) ?? [])].find((each) => !taken.has(each)) ?? base;
  for (let count = 1; taken.has(name); count++) name = `${base}${count}`;
  taken.add(name);
  return name;
}

export function takenIn(goal: GoalState): Set<string> {
  return new Set(wordsOf(goal.key));
}

function readLocals(context: string): Local[] {
  const locals: Local[] = [];
  for (const entry of context.split(/\n(?=\S)/)) {
    const [, names, rest] = /^(.+?) :\s([^]*)$/.exec(entry) ?? [];
    if (!names || !rest) continue;
    const [, declared = rest, assigned] = /^((?:(?!\blet |\bhave |[{∀∃])[^])*?) :=\s([^]*)$/.exec(rest) ?? [];
    const type = parse(declared);
    const value = assigned === undefined ? undefined : parse(assigned);
    for (const name of wordsOf(names)) locals.push({ name, type, value, role: roleOf(name, type, locals) });
  }
  return locals;
}

function nameFor({ name, role, type }: Local, tag = ''): string {
  const base = name.replace(/✝.*/, '');
  if (role === 'proof') return /(?:^|_)ih\d*$/.test(base) || (base === 'a' && tag.endsWith('succ')) ? 'ih' : 'h';
  if (base === 'head') return 'x';
  if (/^(?:tail|toList|toArray)$/.test(base) || (/^(?:List|Array)$/.test(type.head) && /^[ax]$/.test(base)))
    return 'xs';
  if (type.head === 'Nat' && /^[ax]$/.test(base)) return 'n';
  return base.replace(/^_+/, '') || 'x';
}

function readGoal(printed: string): GoalState {
  const tag = /^case (.*)\n/.exec(printed)?.[1];
  const text = tag === undefined ? printed : printed.slice(printed.indexOf('\n') + 1);
  const contextOf = (goal: string): string => goal.slice(0, goal.search(/^⊢/m)).trimEnd();
  const taken = new Set(wordsOf(text));
  const hidden = readLocals(contextOf(text)).filter(({ name }) => name.includes('✝'));
  const names = new Map(
    hidden.filter(({ role }) => role !== 'instance').map((local) => [local.name, fresh(taken, nameFor(local, tag))]),
  );
  const key = replaceWords(text, (word) => names.get(word));
  const renames = hidden.map(({ name }) => names.get(name) ?? '_');
  return {
    key,
    tag,
    locals: readLocals(contextOf(key)),
    target: parse(key.slice(key.search(/^⊢/m) + 1).trim()),
    renames: names.size === 0 ? [] : renames.slice(renames.findIndex((name) => name !== '_')),
  };
}

/** Reads what `trace_state` prints. */
export function readGoals(printed: string): GoalState[] {
  const plain = replaceWords(printed, (word) => MATHLIB_NAMES.get(word)).replaceAll('↦', '=>');
  return (plain.match(/(?:^(?!⊢)\S.*\n(?: .*\n)*)*^⊢.*(?:\n .*)*/gm) ?? []).map(readGoal);
}

/** The goal as it would be after `intro` of everything that its target takes. */
export function introduce(goal: GoalState): GoalState {
  const locals = [...goal.locals];
  const taken = new Set(locals.map(({ name }) => name));
  const everything = takenIn(goal);
  let { target } = goal;
  while (target.head === '∀' || sides(target, '→')) {
    const [type, body] = target.args as [Term, Term];
    const { name: wanted = '', bracket } = target.bound ?? {};
    const role = bracket === '[' ? 'instance' : roleOf(wanted, type, locals);
    const clashes = !wanted || taken.has(wanted);
    const name = clashes ? fresh(everything, wanted || (role === 'proof' ? 'h' : 'x')) : wanted;
    taken.add(name);
    locals.push({ name, type, role });
    target = wanted && clashes ? substitute(body, named(wanted), named(name)) : body;
  }
  return { ...goal, locals, target };
}

export const hypotheses = (goal: GoalState): Local[] => goal.locals.filter(({ role }) => role === 'proof');
export const variables = (goal: GoalState): Local[] =>
  goal.locals.filter(({ role, value }) => role === 'data' && !value);

/** The target, then the hypotheses. */
export function propositions(goal: GoalState): Term[] {
  return [goal.target, ...hypotheses(goal).map(({ type }) => type)];
}

/** The distinct subterms of the target and the hypotheses that pass a test. */
export function partsOf(goal: GoalState, test: (term: Term) => boolean): Term[] {
  return distinct(propositions(goal).flatMap(closedSubterms).filter(test));
}

/** The names of everything but locals, those of the target first. */
export function constantsOf(goal: GoalState): string[] {
  const locals = new Set(goal.locals.map(({ name }) => name));
  const terms = [...propositions(goal), ...goal.locals.flatMap(({ value }) => value ?? [])];
  return [...new Set(terms.flatMap(namesIn))].filter((name) => !locals.has(name));
}

/** The goal as the binders and type of a theorem. */
export function statementOf(locals: Local[], target: Term): string {
  const binders = locals.map(({ name, type, role, value }) => {
    if (role === 'instance') return `[${print(type)}]`;
    if (role === 'type') return `{${name} : ${print(type).replace(/\b(Type|Sort) \S.*$/, '$1 _')}}`;
    return `(${name} : ${print(type)})${value ? ` (${name}_def : ${name} = ${print(value, 51)})` : ''}`;
  });
  const isLocal = (word: string): boolean => locals.some(({ name }) => name === word);
  return joinBinders([...binders, `: ${print(target)}`]).replace(
    /\b(?:List\.(length)|Array\.(size)) ([^\s()[\],]+)(?!\[)/g,
    (call, length, size, word) => (isLocal(word) ? `${word}.${length ?? size}` : call),
  );
}
