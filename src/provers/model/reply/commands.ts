import type { Span } from '../../../core/text.js';
import { isName, tokenize, type Token } from './tokens.js';

/** One top-level command of Lean text. Its span starts at its attributes or modifiers, after any doc comment. */
export interface Command extends Span {
  /** Empty for text that stands before any command, such as bare tactics. */
  keyword: string;
  /** As it is written, for a declaration that has one. */
  name: string | undefined;
  /** From the keyword on. */
  tokens: Token[];
  /** The `open` and `set_option` lines that are joined to it with `in`, without that word. */
  scopes: string[];
}

const words = (list: string): Set<string> => new Set(list.split(' '));

export const THEOREMS = words('theorem lemma');
const NAMED = words('theorem lemma def abbrev instance axiom opaque structure inductive class');
const DECLARATIONS = new Set([...NAMED, 'example', 'mutual']);
export const SCOPES = words('open set_option');
const MODIFIERS = words('private protected public noncomputable nonrec partial unsafe local scoped meta');
const OTHERS = words(
  'import module prelude namespace section end variable universe include omit attribute export macro macro_rules ' +
    'syntax notation infix infixl infixr prefix postfix elab elab_rules initialize run_cmd',
);

export function isDeclaration(command: Command): boolean {
  return DECLARATIONS.has(command.keyword);
}

function isKeyword({ text }: Token): boolean {
  return DECLARATIONS.has(text) || SCOPES.has(text) || OTHERS.has(text) || /^#\w\w/.test(text);
}

/** The index of the keyword of the command that would start at `from`, or -1. */
function keywordIndex(tokens: Token[], from: number): number {
  let at = from;
  while (tokens[at] && (MODIFIERS.has(tokens[at]!.text) || tokens[at]!.text === '@[')) {
    if (tokens[at]!.text === '@[') while (tokens[at + 1] && tokens[at + 1]!.depth > tokens[from]!.depth) at++;
    at += MODIFIERS.has(tokens[at]!.text) ? 1 : 2;
  }
  return tokens[at] && isKeyword(tokens[at]!) ? at : -1;
}

/** The index after `open … in` or `set_option … in`, or -1 for a line that stands alone. */
function afterIn(tokens: Token[], from: number): number {
  for (let at = from + 1; tokens[at] && !tokens[at]!.first; at++) if (tokens[at]!.text === 'in') return at + 1;
  return -1;
}

/** Reads the start of a command. `open … in` before anything but a command is a tactic. */
function headAt(text: string, tokens: Token[], from: number): { keyword: number; scopes: string[] } | undefined {
  const scopes: string[] = [];
  for (let at = from; scopes.length < 16;) {
    const keyword = keywordIndex(tokens, at);
    if (keyword < 0) break;
    const next = SCOPES.has(tokens[keyword]!.text) ? afterIn(tokens, keyword) : -1;
    if (next < 0) return { keyword, scopes };
    scopes.push(text.slice(tokens[keyword]!.start, tokens[next - 2]!.end));
    at = next;
  }
  return undefined;
}

/** Words that go on with a declaration even at its own margin, and tokens that a declaration cannot end with. */
const CLAUSE_STARTS = words('termination_by decreasing_by where by deriving partial_fixpoint');
const UNFINISHED = words('by := => : , with where do');

/** Back at the margin after an indented proof stands a command that Lean or the project adds, or a model's prose. */
function isStranger(token: Token, { tokens }: Command, margin: number): boolean {
  if (!isName(token) || CLAUSE_STARTS.has(token.text) || UNFINISHED.has(tokens.at(-1)!.text)) return false;
  const isFlush = (one: Token, index: number): boolean => index > 0 && one.first && one.column <= margin && isName(one);
  const flush = tokens.findLastIndex(isFlush);
  const body = bodyIndex(flush < 0 ? tokens : tokens.slice(flush));
  return body >= 0 && (flush < 0 || bodyIndex(tokens) === flush + body);
}

/** Cuts text into commands. It relies on layout and not on brackets, so one broken command does not spoil the next. */
export function commandsOf(text: string): Command[] {
  const tokens = tokenize(text);
  const commands: Command[] = [];
  let margin = Infinity;
  let base = 0;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at]!;
    const current = commands.at(-1);
    const inMutual = current?.keyword === 'mutual' && current.tokens.at(-1)!.text !== 'end';
    const mayStart = token.first && !inMutual && (token.column <= margin || THEOREMS.has(token.text));
    const isNew =
      mayStart && current && isDeclaration(current) && token.depth === base && isStranger(token, current, margin);
    const head = (mayStart ? headAt(text, tokens, at) : undefined) ?? (isNew ? { keyword: at, scopes: [] } : undefined);
    if (head || !current) {
      at = head?.keyword ?? at;
      const keyword = head ? tokens[at]!.text : '';
      const next = tokens[at + 1];
      const name = NAMED.has(keyword) && next && isName(next) ? next.text : undefined;
      commands.push({ keyword, name, tokens: [], scopes: head?.scopes ?? [], start: token.start, end: token.end });
      margin = DECLARATIONS.has(keyword) ? token.column : Infinity;
      base = token.depth;
    }
    const command = commands.at(-1)!;
    command.tokens.push({ ...tokens[at]!, depth: tokens[at]!.depth - base });
    command.end = tokens[at]!.end;
  }
  return commands;
}

/** The index of the `:=`, `where` or first `|` that ends a declaration's statement, or -1. */
export function bodyIndex(tokens: readonly Token[]): number {
  let bindings = 0;
  let matches = false;
  return tokens.findIndex(({ text, depth, first, end }, index) => {
    if (depth > 0) return false;
    if (/^(?:let|have)I?$/.test(text)) bindings++;
    if (text === 'match') matches = true;
    if (text === ':=') return bindings-- === 0;
    // An absolute value has no space after its bar.
    return text === 'where' || (text === '|' && first && !matches && tokens[index + 1]?.start !== end);
  });
}

/** A declaration without its proof or value. */
export function statementOf(text: string, command: Command): string {
  const body = bodyIndex(command.tokens);
  return text.slice(command.tokens[0]!.start, command.tokens[body - 1]?.end ?? command.end);
}

/** Whether two names could be one, written from different namespaces. */
export function sameName(a: string, b: string): boolean {
  return a === b || a.endsWith(`.${b}`) || b.endsWith(`.${a}`);
}
