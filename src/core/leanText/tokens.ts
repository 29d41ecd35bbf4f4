import { COMMENT, commentEnd, LITERAL, NAME } from './lexer.js';
import { width, type Span } from './text.js';

/** Enough of Lean's lexical structure to cut text at the right places. What the text means is for Lean to say. */
export interface Token extends Span {
  text: string;
  /** In code points. */
  column: number;
  /** Nothing but comments comes before it on its line. */
  first: boolean;
  /** The column where its line's text starts, which may be with a comment. */
  indent: number;
  /** How many brackets are open around it. A bracket itself is outside its pair. */
  depth: number;
}

const TOKEN = new RegExp(String.raw`\s+|${COMMENT}|${LITERAL}|#?${NAME}|\d+|:=|=>|<;>|<\||\|>|\|\||@\[|[^]`, 'uy');
const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');
const OPENERS = new Set(['(', '[', '{', '⟨', '⦃', '⟦', '@[']);
const CLOSERS = new Set([')', ']', '}', '⟩', '⦄', '⟧']);

/** Leaves out comments and white space. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let [start, column, indent, depth, first] = [0, 0, 0, 0, true];
  while (start < text.length) {
    TOKEN.lastIndex = start;
    const matched = TOKEN.exec(text)![0];
    const piece = matched === '/-' ? text.slice(start, commentEnd(text, start)) : matched;
    const isTrivia = /^(?:\s|--|\/-)/.test(piece);
    if (!isTrivia) {
      if (CLOSERS.has(piece)) depth = Math.max(0, depth - 1);
      tokens.push({ text: piece, start, end: start + piece.length, column, first, indent, depth });
      if (OPENERS.has(piece)) depth++;
    }
    const lineBreak = piece.lastIndexOf('\n');
    column = (lineBreak < 0 ? column : 0) + width(piece.slice(lineBreak + 1));
    if ((lineBreak >= 0 || start === 0) && /^\s/.test(piece)) indent = column;
    first = isTrivia && (first || lineBreak >= 0);
    start += piece.length;
  }
  return tokens;
}

export function isName({ text }: Pick<Token, 'text'>): boolean {
  return WHOLE_NAME.test(text);
}

export function isHole(token: Token): boolean {
  return token.text === 'sorry' || token.text === 'admit';
}

export function hasHole(text: string): boolean {
  return tokenize(text).some(isHole);
}

/** The text of some tokens, moved left as a block so that the first stands in column 0. */
export function blockOf(text: string, tokens: readonly Token[]): string {
  const [head] = tokens;
  if (!head) return '';
  const starts = tokens.filter((token, index) => token.first && index > 0);
  const least = starts.reduce((column, token) => Math.min(column, token.column), head.column);
  return text.slice(head.start, tokens.at(-1)!.end).replace(new RegExp(`\\n {0,${least}}`, 'g'), '\n');
}

/** Equal for two runs of tokens that differ only in comments and layout. */
export function spelling(tokens: readonly Token[]): string {
  return tokens.map((token) => token.text).join(' ');
}
