import { ARGUMENT, CLOSER, INFIX_SYMBOLS, infixOf, PREFIX } from './notation.js';
import { apply, ASCRIPTION, IDENTIFIER, named, operator, raw, SLOT, type Term } from './term.js';

const SYMBOLS = [...INFIX_SYMBOLS, ...PREFIX.keys(), '#[', '=>', ':=', '⁻¹', '//']
  .toSorted((a, b) => b.length - a.length)
  .map((symbol) => symbol.replace(/[$*+[^|]/g, '\\$&'));
const TOKEN = new RegExp(
  String.raw`"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|@?${IDENTIFIER}|\d+|${SYMBOLS.join('|')}|\S`,
  'gu',
);
const ATOM = /^[@«"'⋯∅\p{L}_]/u;
const UNREAD = new Set(['match', 'let', 'have', 'do', 'by']);
const KEYWORDS = new Set([...UNREAD, 'if', 'bif', 'then', 'else', 'with', 'fun']);
const CLOSERS = new Set(Object.values(CLOSER));

/** Everything that walks a term is recursive, so one that is nested deeper than this is kept as text. */
const MAX_DEPTH = 200;

class Unreadable extends Error {}
class TooDeep extends Error {}

function isDeeperThan(term: Term, depth: number): boolean {
  return depth < 0 || term.args.some((arg) => isDeeperThan(arg, depth - 1));
}

const template = (head: string, ...args: Term[]): Term => ({ form: 'template', head, args });

/** Gives the type that Lean prints around a literal, as in `(-3 / 7 : Rat)`, to its numbers. */
function typedLiteral(term: Term, type: string): Term | undefined {
  if (term.form === 'number' && !term.type) return { ...term, type };
  if (term.form !== 'operator' || !'-/'.includes(term.head)) return undefined;
  const args = term.args.map((arg) => typedLiteral(arg, type));
  return args.every((arg) => arg !== undefined) ? { ...term, args } : undefined;
}

class Parser {
  private at = 0;
  private depth = 0;
  private readonly tokens: RegExpExecArray[];

  constructor(private readonly text: string) {
    this.tokens = [...text.matchAll(TOKEN)];
  }

  /** Reads up to the next unmatched closing bracket with `read`, or else keeps that stretch as text. */
  enclosed(read: () => Term, wrap = raw): Term {
    return this.orRest(() => {
      const term = read();
      if (this.next !== '' && !CLOSERS.has(this.next)) throw new Unreadable();
      return term;
    }, wrap);
  }

  orRest(read: () => Term, wrap = raw): Term {
    const start = this.at;
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.at = start;
      return wrap(this.rest());
    }
  }

  expression(least = 0): Term {
    let left = this.nested(() => this.leading());
    for (let infix = infixOf(this.next); infix && infix.level >= least; infix = infixOf(this.next)) {
      const { right } = infix;
      left = operator(
        this.take(),
        left,
        this.nested(() => this.expression(right)),
      );
    }
    return left;
  }

  /** Reads the text's one term with `read`. */
  whole(read: () => Term): Term {
    try {
      const term = read();
      if (!isDeeperThan(term, MAX_DEPTH)) return term;
    } catch (error) {
      if (!(error instanceof TooDeep)) throw error;
    }
    this.at = 0;
    return raw(this.rest());
  }

  private nested(read: () => Term): Term {
    try {
      if (++this.depth > MAX_DEPTH) throw new TooDeep();
      return read();
    } finally {
      this.depth--;
    }
  }

  private get next(): string {
    return this.tokens[this.at]?.[0] ?? '';
  }

  /** No space comes before the next token. */
  private get touching(): boolean {
    return /\S/.test(this.text[(this.tokens[this.at]?.index ?? 0) - 1] ?? '');
  }

  private take(expected?: string): string {
    const token = this.next;
    if (token === '' || (expected !== undefined && token !== expected)) throw new Unreadable();
    this.at++;
    return token;
  }

  private accept(token: string): boolean {
    return this.next === token && Boolean(this.take());
  }

  private rest(): string {
    const start = this.tokens[this.at]?.index ?? this.text.length;
    for (let depth = 0; this.next !== '' && (depth > 0 || !CLOSERS.has(this.next)); this.at++) {
      depth += Object.hasOwn(CLOSER, this.next) ? 1 : CLOSERS.has(this.next) ? -1 : 0;
    }
    return this.text.slice(start, this.tokens[this.at]?.index).trim();
  }

  private leading(): Term {
    const token = this.next;
    if (UNREAD.has(token)) return raw(this.rest());
    if (['∀', '∃', 'fun'].includes(token)) return this.orRest(() => this.binders(this.take()));
    if (token === 'if' || token === 'bif') return this.orRest(() => this.conditional(this.take()));
    if (PREFIX.has(token) && token !== '↑') return operator(this.take(), this.expression(PREFIX.get(token)));
    const head = this.argument();
    const args: Term[] = [];
    while (this.startsArgument())
      args.push(['fun', 'do', '!', '¬'].includes(this.next) ? this.leading() : this.argument());
    if (args.length === 0) return head;
    if (head.form === 'name') return apply(head.head, ...args);
    return template([head, ...args].map(() => SLOT).join(' '), head, ...args);
  }

  private startsArgument(): boolean {
    const token = this.next;
    if (KEYWORDS.has(token)) return token === 'fun' || token === 'do';
    return ATOM.test(token) || /^[\d↑!¬]/.test(token) ? token !== '!=' : Object.hasOwn(CLOSER, token);
  }

  private conditional(keyword: string): Term {
    const proof = this.tokens[this.at + 1]?.[0] === ':' ? `${this.take()} ${this.take()} ` : '';
    const parts = ['then', 'else', ''].map((separator) => {
      const part = this.expression();
      if (separator) this.take(separator);
      return part;
    });
    return template(`${keyword} ${proof}□ then □ else □`, ...parts);
  }

  private binders(head: string): Term {
    if (this.accept(head === 'fun' ? '=>' : ',')) return this.expression();
    const bracket = this.take();
    if (!Object.hasOwn(CLOSER, bracket)) throw new Unreadable();
    const names: string[] = [];
    if (bracket === '[' && this.tokens[this.at + 1]?.[0] !== ':') names.push('');
    else while (!this.accept(':')) names.push(this.take());
    const type = this.expression();
    this.take(CLOSER[bracket]);
    return names.reduceRight<Term>(
      (body, name) => ({ form: 'binder', head, args: [type, body], bound: { name, bracket } }),
      this.nested(() => this.binders(head)),
    );
  }

  private argument(): Term {
    if (this.accept('↑')) return operator('↑', this.expression(ARGUMENT));
    let term = this.primary();
    while (this.touching) {
      if (this.accept('⁻¹')) term = template('□⁻¹', term);
      else if (this.accept('.') || this.accept('#')) {
        term = template(`□${this.tokens[this.at - 1]![0]}${this.take()}`, term);
      } else if (this.accept('[')) {
        const index = this.expression();
        this.take(']');
        term = template(`□[□]${this.touching && '!?'.includes(this.next) ? this.take() : ''}`, term, index);
      } else break;
    }
    return term;
  }

  private primary(): Term {
    const token = this.take();
    if (/^\d/.test(token)) return { form: 'number', head: token, args: [] };
    if (ATOM.test(token) && !KEYWORDS.has(token)) return named(token);
    if (!Object.hasOwn(CLOSER, token)) throw new Unreadable();
    const term = this.enclosed(
      () => this.bracketed(token),
      (text) => raw(`${token}${text}${CLOSER[token]}`),
    );
    this.take(CLOSER[token]);
    return term;
  }

  private bracketed(open: string): Term {
    const items = this.next === CLOSER[open] ? [] : [this.expression()];
    if (open === '(' && this.accept(':')) {
      const type = this.expression();
      return (type.form === 'name' && typedLiteral(items[0]!, type.head)) || template(ASCRIPTION, items[0]!, type);
    }
    while (this.accept(',')) items.push(this.expression());
    if (open === '(' && items.length === 1) return items[0]!;
    return template(`${open}${items.map(() => SLOT).join(', ')}${CLOSER[open]}`, ...items);
  }
}

/** The term that some text starts with. */
export function parsePrefix(text: string): Term {
  const parser = new Parser(text);
  return parser.whole(() => parser.orRest(() => parser.expression()));
}

/** Never fails: what it cannot read is kept as text. */
export function parse(printed: string): Term {
  const parser = new Parser(printed.replace(/\s*\n\s*/g, ' '));
  return parser.whole(() => parser.enclosed(() => parser.expression()));
}
