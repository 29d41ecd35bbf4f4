import { fresh, roleOf, sequentText, type GoalState, type Local } from './goal.js';
import { OPERATORS, TEMPLATES } from './notation.js';
import { apply, named, operator, raw, SLOT, subterms, template, type Term } from './term.js';

/** A term as `plugin/Terms.lean` writes it. A variable is its index among those in scope. */
export type LeanTerm = { type?: string | number | null; args?: LeanTerm[] } & (
  | { constant: string }
  | { index: number | null }
  | { number: string }
  | { binder: string; name: string; bracket: string }
  | { projection: number }
  | { arms: LeanTerm[] }
  | { sort: string; exact: boolean }
  | { text: string }
);

interface LeanLocal {
  name: string;
  hidden: boolean;
  isInstance: boolean;
  type: LeanTerm;
  value: LeanTerm | null;
  unfoldsTo: string | null;
}

export interface LeanGoal {
  locals: LeanLocal[];
  target: LeanTerm;
  unfoldsTo: string | null;
  tag?: string | null;
  features?: number[][];
}

const listOf = (open: string, items: Term[]): Term => template(`${open}${items.map(() => SLOT).join(', ')}]`, ...items);
const isList = ({ head }: Term): boolean => /^\[[□, ]*\]$/.test(head);

/** A constant's call, in the notation that the methods know it by. */
function call(name: string, args: Term[]): Term {
  const [first, second, third] = args as [Term, Term, Term];
  // A constructor of the user's may be called `And` or `Not` too.
  const key = `${name.replace(/^_root_\./, '')} ${args.length}`;
  switch (key) {
    case 'Membership.mem 2':
      return operator('∈', second, first);
    case 'Not 1':
      return first.head === '∈' ? operator('∉', ...first.args) : operator('¬', first);
    case 'List.cons 2':
      return isList(second) ? listOf('[', [first, ...second.args]) : operator('::', first, second);
    case 'List.toArray 1':
      return isList(first) ? listOf('#[', first.args) : apply(name, first);
    case 'GetElem.getElem 3':
      return template('□[□]', first, second);
    case 'Exists 1':
      return first.head === 'fun' ? { ...first, head: '∃' } : apply(name, first);
    case 'dite 3':
      if (!second.bound || !third.bound) break;
      return template(`if ${second.bound.name} : □ then □ else □`, first, second.args[1]!, third.args[1]!);
  }
  if ((name === '@' || name === 'DFunLike.coe') && args.length > 1) {
    const isNamed = first.form === 'name' || first.form === 'app';
    return isNamed
      ? apply(first.head, ...first.args, ...args.slice(1))
      : template(args.map(() => SLOT).join(' '), ...args);
  }
  const [symbol, notation] = [OPERATORS, TEMPLATES].map((table) => table.get(key));
  return symbol ? operator(symbol, ...args) : notation ? template(notation, ...args) : apply(name, ...args);
}

/** `scope` has the names of the variables around the term. No binder in it hides one of them. */
export function readTerm(term: LeanTerm, scope: string[] = []): Term {
  const type = typeof term.type === 'number' ? scope[term.type] : (term.type ?? undefined);
  const { args = [] } = term;
  if ('binder' in term) {
    const name = fresh(new Set(scope), term.name.replace(/^_+|^\[anonymous\]$/, '') || 'x');
    const parts = args.map((arg, at) => readTerm(arg, at === 1 ? [...scope, name] : scope));
    return { form: 'binder', head: term.binder, args: parts, bound: { name, bracket: term.bracket }, type };
  }
  const parts = args.map((arg) => readTerm(arg, scope));
  if ('constant' in term) return { ...call(term.constant, parts), type };
  if ('index' in term) return { ...apply(scope[term.index ?? -1] ?? '_', ...parts), type };
  if ('number' in term) return { form: 'number', head: term.number, args: [], type };
  if ('projection' in term) return { ...template(`□.${term.projection}`, ...parts), type };
  if ('arms' in term)
    return { form: 'match', head: 'match', args: [...parts, ...term.arms.map((arm) => readTerm(arm, scope))], type };
  if ('sort' in term) return term.exact || term.sort === 'Prop' ? named(term.sort) : apply(term.sort, named('_'));
  return /^(?:_|⋯\d*|".*"|'.*')$/.test(term.text) ? named(term.text) : raw(term.text.replace(/\s*\n\s*/g, ' '));
}

/** The name that a person would give to a local that has none. */
function nameFor({ name, role, type }: Local, tag: string): string {
  if (role === 'proof') return /(?:^|_)ih\d*$/.test(name) || (name === 'a' && tag.endsWith('succ')) ? 'ih' : 'h';
  if (name === 'head') return 'x';
  if (/^(?:tail|toList|toArray)$/.test(name) || (/^(?:List|Array)$/.test(type.head) && /^[ax]$/.test(name)))
    return 'xs';
  if (type.head === 'Nat' && /^[ax]$/.test(name)) return 'n';
  return name.replace(/^_+/, '') || 'x';
}

/** Gives each hidden local a name that nothing in the goal has. */
function namesOf({ locals, target, tag }: LeanGoal): string[] {
  const given = locals.map(({ name }) => name);
  if (!locals.some(({ hidden }) => hidden)) return given;
  const placeholders = locals.map(({ name, hidden }) => (hidden ? '' : name));
  const types = locals.map(({ type }) => readTerm(type, placeholders));
  const parts = [readTerm(target, placeholders), ...types].flatMap(subterms);
  const taken = new Set([...placeholders, ...parts.map(({ head, bound }) => bound?.name ?? head)]);
  return locals.map(({ name, hidden, isInstance }, at) => {
    if (!hidden) return name;
    const type = types[at]!;
    return fresh(taken, isInstance ? 'inst' : nameFor({ name, type, role: roleOf(type) }, tag ?? ''));
  });
}

export function readGoal(goal: LeanGoal): GoalState {
  const names = namesOf(goal);
  const locals = goal.locals.map(({ type: written, value, isInstance, unfoldsTo }, at): Local => {
    const type = readTerm(written, names);
    const role = isInstance ? 'instance' : roleOf(type);
    return { name: names[at]!, type, role, value: value ? readTerm(value, names) : undefined, unfoldsTo };
  });
  const target = readTerm(goal.target, names);
  const renames = goal.locals.flatMap(({ hidden, isInstance }, at) => (!hidden ? [] : isInstance ? '_' : names[at]!));
  const first = renames.findIndex((name) => name !== '_');
  const [conclusion = [], context = [], shapes = [], types = []] = goal.features ?? [];
  return {
    key: sequentText(locals, target),
    tag: goal.tag ?? undefined,
    locals,
    target,
    unfoldsTo: goal.unfoldsTo,
    renames: first < 0 ? [] : renames.slice(first),
    features: { conclusion, context, shapes, types },
  };
}
