import { CONNECTIVES, RELATIONS } from './notation.js';
import { joinBinders, print } from './print.js';
import { closedSubterms, distinct, namesIn, sides, subterms, renamed, wordsOf, type Term } from './term.js';

export interface Local {
  name: string;
  type: Term;
  role: 'type' | 'instance' | 'data' | 'proof';
  /** For a `let`. */
  value?: Term;
  /** The constant at the head of its type, or `∀`, once definitions are unfolded. */
  unfoldsTo?: string | null;
}

/** Hashes of what a goal speaks of, for premise selection. */
export interface Features {
  conclusion: number[];
  context: number[];
  shapes: number[];
  types: number[];
}

export interface GoalState {
  /** Its text, which is equal for equal goals. */
  key: string;
  /** Its case name. */
  tag: string | undefined;
  locals: Local[];
  target: Term;
  unfoldsTo: string | null;
  features: Features;
  /** What `rename_i` must be given before a step can use the names in `locals`. */
  renames: string[];
}

export function resultOf(type: Term): Term {
  return type.head === '→' || type.head === '∀' ? resultOf(type.args[1]!) : type;
}

export function isProposition(term: Term): boolean {
  const { head, type } = resultOf(term);
  return type === 'Prop' || [...RELATIONS, ...CONNECTIVES, '∃', 'True', 'False'].includes(head);
}

/** The role of a local of this type, unless it is an instance. */
export function roleOf(type: Term): Local['role'] {
  if (isProposition(type)) return 'proof';
  return ['Type', 'Sort'].includes(resultOf(type).head) ? 'type' : 'data';
}

export function sequentText(locals: Local[], target: Term): string {
  const lines = locals.map(({ name, type, value }) => `${name} : ${print(type)}${value ? ` := ${print(value)}` : ''}`);
  return [...lines, `⊢ ${print(target)}`].join('\n');
}

const NAME_FAMILIES = ['x y z w', 'xs ys zs ws', 'i j k'].map((names) => names.split(' '));

/** `base`, a name of its kind, or the first of `base1`, `base2`, … that is free. It is then taken. */
export function fresh(taken: Set<string>, base: string): string {
  let name =
    [base, ...(NAME_FAMILIES.find((names) => names.includes(base)) ?? [])].find((each) => !taken.has(each)) ?? base;
  for (let count = 1; taken.has(name); count++) name = base.replace(/»?$/, (end) => count + end);
  taken.add(name);
  return name;
}

export function takenIn(goal: GoalState): Set<string> {
  return new Set(wordsOf(goal.key));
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
    const role = bracket === '[' ? 'instance' : roleOf(type);
    const clashes = !wanted || taken.has(wanted);
    const name = clashes ? fresh(everything, wanted || (role === 'proof' ? 'h' : 'x')) : wanted;
    taken.add(name);
    locals.push({ name, type, role });
    target = wanted && clashes ? renamed(body, wanted, name) : body;
  }
  return { ...goal, locals, target, key: target === goal.target ? goal.key : sequentText(locals, target) };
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

/** The script that closes a goal with a lemma whose statement is `statementOf` that goal. */
export function application(lemma: string, { locals }: GoalState): string {
  const given = locals.flatMap(({ name, role, value }) =>
    role === 'type' || role === 'instance' ? [] : value ? [name, 'rfl'] : name,
  );
  return `exact ${[lemma, ...given].join(' ')}`;
}

/** Whether some part of the target or a hypothesis passes a test, under binders too. */
export function hasPart(goal: GoalState, test: (term: Term) => boolean): boolean {
  return propositions(goal).some((term) => subterms(term).some(test));
}

/** A test for the terms that have one of these heads. */
export const headed =
  (...heads: string[]) =>
  ({ head }: Term): boolean =>
    heads.includes(head);

export const isIndexing = ({ head }: Term): boolean => head.startsWith('□[□]');

export const isVariable = (goal: GoalState, term: Term): boolean =>
  term.form === 'name' && variables(goal).some(({ name }) => name === term.head);
