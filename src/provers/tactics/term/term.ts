import { NAME } from '../../../core/leanText/lexer.js';

/**
 * A term of Lean's, with its explicit arguments only. It only suggests steps, and Lean checks each of them.
 * - `name`: a variable, a constant or a literal that is no number.
 * - `number`: `head` is its digits.
 * - `app`: a named function and its arguments.
 * - `operator`: infix, or prefix with one argument.
 * - `binder`: `∀`, `∃`, `fun`, `let`, or a pattern's `case`. Its arguments are the type, the body and a `let`'s value.
 * - `match`: its discriminants, and then its arms. An arm is a `|` of patterns and a body, under a `case` for each variable.
 * - `template`: other notation. `head` has a `□` for each argument.
 * - `raw`: text that Lean printed, for what fits none of these.
 */
export interface Term {
  form: 'name' | 'number' | 'app' | 'operator' | 'binder' | 'match' | 'template' | 'raw';
  head: string;
  args: Term[];
  /** The head of its type, such as `Nat`, `List`, `α` or `Prop`. A term that the search has built may lack it. */
  type?: string;
  /** A binder's variable, and its opening bracket. */
  bound?: { name: string; bracket: string };
}

export const SLOT = '□';
export const ASCRIPTION = '(□ : □)';

const IDENTIFIERS = new RegExp(NAME, 'gu');

export const named = (head: string): Term => ({ form: 'name', head, args: [] });
export const raw = (head: string): Term => ({ form: 'raw', head, args: [] });
export const apply = (head: string, ...args: Term[]): Term => ({ form: args.length ? 'app' : 'name', head, args });
export const operator = (head: string, ...args: Term[]): Term => ({ form: 'operator', head, args });
export const template = (head: string, ...args: Term[]): Term => ({ form: 'template', head, args });
export const ascribe = (term: Term, type: string): Term => ({ ...template(ASCRIPTION, term, named(type)), type });

export function binder(head: '∀' | '∃' | 'fun', name: string, type: Term, body: Term, bracket = '('): Term {
  return { form: 'binder', head, args: [type, body], bound: { name, bracket } };
}

export interface Arm {
  names: string[];
  patterns: Term[];
  body: Term;
}

export function armsOf(match: Term): Arm[] {
  const read = ({ head, args, bound }: Term, names: string[]): Arm | [] => {
    if (head === 'case' && bound) return read(args[1]!, [...names, bound.name]);
    return head === '|' ? { names, patterns: args.slice(0, -1), body: args.at(-1)! } : [];
  };
  return match.args.flatMap((arg) => read(arg, []));
}

export function numeral(value: bigint | number, type?: string): Term {
  return value < 0 ? operator('-', numeral(-value, type)) : { form: 'number', head: String(value), args: [], type };
}

export function valueOf(term: Term): bigint | undefined {
  if (term.form === 'number') return BigInt(term.head);
  const negated = term.head === '-' && term.args.length === 1 ? valueOf(term.args[0]!) : undefined;
  return negated === undefined ? undefined : -negated;
}

/** The two sides, if the term is one of these infix operators. */
export function sides(term: Term, ...heads: string[]): [Term, Term] | undefined {
  const fits = term.form === 'operator' && term.args.length === 2 && heads.includes(term.head);
  return fits ? (term.args as [Term, Term]) : undefined;
}

/** The operands of a chain such as `a ∧ b ∧ c`. */
export function chain(term: Term, head: string): Term[] {
  return sides(term, head)?.flatMap((side) => chain(side, head)) ?? [term];
}

export function wordsOf(text: string): string[] {
  return text.match(IDENTIFIERS) ?? [];
}

export function replaceWords(text: string, replace: (word: string) => string | undefined): string {
  return text.replace(IDENTIFIERS, (word) => replace(word) ?? word);
}

/** Outermost first. */
export function subterms(term: Term): Term[] {
  return [term, ...term.args.flatMap(subterms)];
}

/** The variables and constants that a term mentions and does not bind. */
export function namesIn(term: Term): string[] {
  if (term.form === 'raw') return wordsOf(term.head.replace(/"(?:\\.|[^"\\])*"/g, ''));
  const inner = term.args.flatMap(namesIn).filter((name) => name !== term.bound?.name);
  return term.form === 'name' || term.form === 'app' ? [term.head, ...inner] : inner;
}

export function mentions(term: Term, name: string): boolean {
  return namesIn(term).includes(name);
}

/** The subterms that mean something outside the term, since they use no variable that it binds. */
export function closedSubterms(term: Term): Term[] {
  const inner = term.args.flatMap(closedSubterms);
  return [term, ...(term.bound ? inner.filter((part) => !mentions(part, term.bound!.name)) : inner)];
}

export function same(a: Term, b: Term): boolean {
  return a.head === b.head && a.args.length === b.args.length && a.args.every((arg, at) => same(arg, b.args[at]!));
}

export function distinct(terms: Term[]): Term[] {
  return terms.filter((term, at) => terms.findIndex((other) => same(term, other)) === at);
}

/** Replaces the outermost subterms for which `replace` gives something. */
export function rewrite(term: Term, replace: (part: Term) => Term | undefined): Term {
  return replace(term) ?? { ...term, args: term.args.map((arg) => rewrite(arg, replace)) };
}

export function substitute(term: Term, from: Term, to: Term): Term {
  return rewrite(term, (part) => (same(part, from) ? to : part.bound?.name === from.head ? part : undefined));
}

/** Gives a variable another name, where it stands alone and where it is applied. */
export function renamed(term: Term, from: string, to: string): Term {
  if (term.bound?.name === from) return term;
  const isIt = term.head === from && (term.form === 'name' || term.form === 'app');
  const args = term.args.map((arg) => renamed(arg, from, to));
  return { ...term, head: isIt ? to : term.head, type: term.type === from ? to : term.type, args };
}
