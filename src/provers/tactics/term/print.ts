import { APPLICATION, ARGUMENT, INFIX, PREFIX, RELATIONS } from './notation.js';
import { armsOf, ASCRIPTION, mentions, named, rewrite, SLOT, type Term } from './term.js';

const CLOSER: Record<string, string> = { '(': ')', '[': ']', '{': '}', '⦃': '⦄' };
const BIG_OPERATORS: Record<string, string> = { 'Finset.sum': '∑', 'Finset.prod': '∏' };

const ARITHMETIC = ['+', '-', '*', '/', '%', '^', ...RELATIONS];

/** The short name under which the prelude exports a constant. */
const exported = (name: string): string =>
  name.replace(
    /^(?:Bool\.(?=true$|false$)|Option\.(?=some$|none$)|Decidable\.(?=decide$)|Min\.(?=min$)|Max\.(?=max$))/,
    '',
  );

/** The leaves that Lean gives one type to. An exponent has a type of its own. */
export function leaves(term: Term): Term[] {
  if (term.form !== 'operator' || !ARITHMETIC.includes(term.head)) return [term];
  return (term.head === '^' ? term.args.slice(0, 1) : term.args).flatMap(leaves);
}

/** The number that must show its type, since nothing else in the expression does. */
function anchorOf(term: Term): Term | undefined {
  const all = leaves(term);
  const [first] = all;
  return all.every((leaf) => leaf.form === 'number') && first?.type !== 'Nat' ? first : undefined;
}

/** Neighbours of one type share their brackets. */
export function joinBinders(binders: string[]): string {
  return binders.join(' ').replace(/\([^\s():]+ : ([\p{L}\d_ ]+)\)(?: \([^\s():]+ : \1\))+/gu, (run, type) => {
    return `(${run.match(/(?<=\()[^\s():]+/g)!.join(' ')} : ${type})`;
  });
}

function match(term: Term): string {
  const arms = armsOf(term);
  const rows = arms.map(({ names, patterns, body }) => {
    // An unused variable would earn a warning.
    const unused = names.filter((name) => !mentions(body, name));
    const shown = patterns.map((each) => rewrite(each, ({ head }) => (unused.includes(head) ? named('_') : undefined)));
    return `| ${shown.map((each) => print(each)).join(', ')} => ${print(body, body.head.startsWith('if ') ? 0 : 1)}`;
  });
  const discriminants = term.args.slice(0, -arms.length).map((each) => print(each));
  return `(match ${discriminants.join(', ')} with ${rows.join(' ')})`;
}

/** Mathlib's notation, for constants that come with it. */
function mathlibNotation({ head, args: [first, second] }: Term): [string, number] | undefined {
  if (head === 'abs' && first && !second)
    return [`|${print(first, first.head === 'abs' ? APPLICATION + 2 : 0)}|`, ARGUMENT];
  if (!Object.hasOwn(BIG_OPERATORS, head) || second?.head !== 'fun') return undefined;
  const [type, body] = second.args as [Term, Term];
  const name = mentions(body, second.bound!.name) ? second.bound!.name : '_';
  const range = first!.head === 'Finset.univ' ? `: ${print(type)}` : `∈ ${print(first!)}`;
  const isPlain = first!.head === 'Finset.univ' || first!.head === 'Finset.range';
  return isPlain ? [`${BIG_OPERATORS[head]} ${name} ${range}, ${print(body, 67)}`, 0] : undefined;
}

function binder(term: Term): string {
  if (term.head === 'let') {
    const [type, body, value] = term.args.map((arg) => print(arg));
    return `let ${term.bound!.name} : ${type} := ${value}; ${body}`;
  }
  const groups: string[] = [];
  let body = term;
  while (body.head === term.head && body.bound) {
    const { name, bracket } = body.bound;
    const [type, inner] = body.args as [Term, Term];
    // An unused variable would earn a warning.
    const label = bracket === '[' ? '' : `${mentions(inner, name) ? name : '_'} : `;
    groups.push(`${bracket}${label}${print(type)}${CLOSER[bracket]}`);
    body = inner;
  }
  return `${term.head} ${joinBinders(groups)}${term.head === 'fun' ? ' =>' : ','} ${print(body)}`;
}

function filled(term: Term): [string, number] {
  const [first, type] = term.args;
  if (term.head === ASCRIPTION && first!.head === '↑' && first!.args[0]!.form === 'name') {
    return [`(${first!.args[0]!.head} : ${print(type!)})`, ARGUMENT];
  }
  const applied = term.head.startsWith('□ ');
  let at = 0;
  const text = term.head.replaceAll(SLOT, (_, offset) => print(term.args[at++]!, applied || !offset ? ARGUMENT : 0));
  return [text, applied ? APPLICATION : /^b?if /.test(term.head) ? 0 : ARGUMENT];
}

function show(term: Term, least: number, anchor: Term | undefined): string {
  const [text, level] = ((): [string, number] => {
    switch (term.form) {
      case 'name':
        return [exported(term.head), ARGUMENT];
      case 'number':
        return [term === anchor && term.type ? `(${term.head} : ${term.type})` : term.head, ARGUMENT];
      case 'match':
        return [match(term), ARGUMENT];
      case 'app':
        return (
          mathlibNotation(term) ?? [
            [exported(term.head), ...term.args.map((arg) => print(arg, ARGUMENT))].join(' '),
            APPLICATION,
          ]
        );
      case 'binder':
        return [binder(term), 0];
      case 'template':
        return filled(term);
      case 'raw':
        return [term.head, 0];
      case 'operator': {
        const [left, right] = term.args as [Term, Term?];
        const part = (arg: Term, level: number): string =>
          ARITHMETIC.includes(term.head) && !(term.head === '^' && arg === right)
            ? show(arg, level, anchor)
            : print(arg, level);
        const operand = PREFIX.get(term.head)!;
        if (!right) return [term.head + part(left, operand), Math.min(operand, 70)];
        const infix = INFIX.get(term.head)!;
        return [`${part(left, infix.left)} ${term.head} ${part(right, infix.right)}`, infix.level];
      }
    }
  })();
  return level < least ? `(${text})` : text;
}

/** Text that Lean reads back, bracketed if it binds less tightly than `least`. */
export function print(term: Term, least = 0): string {
  return show(term, least, anchorOf(term));
}

export function argument(term: Term): string {
  return print(term, ARGUMENT);
}
