import { commentEnd } from './header.js';

const OPAQUE =
  /--.*|\/-|(?<![\p{L}\p{N}_])r(#*)"[^]*?"\1|"(?:[^"\\]|\\[^])*"|(?<![\p{L}\p{N}_'!?])'(?:[^'\\\n]|\\.[^'\n]{0,5})'|«[^»\n]*»/gu;

function rewrite(text: string, comment: (text: string) => string, literal: (text: string) => string): string {
  const pattern = new RegExp(OPAQUE);
  let [result, at] = ['', 0];
  for (let found; (found = pattern.exec(text)); at = pattern.lastIndex) {
    if (found[0] === '/-') pattern.lastIndex = commentEnd(text, pattern.lastIndex);
    const part = text.slice(found.index, pattern.lastIndex);
    result += text.slice(at, found.index) + (/^(?:--|\/-)/.test(part) ? comment(part) : literal(part));
  }
  return result + text.slice(at);
}

const blank = (comment: string): string => comment.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));

/** The text at the same offsets, with comments blanked and literals filled in, so that a pattern finds only code. */
export function mask(text: string): string {
  return rewrite(text, blank, (literal) => '_'.repeat(literal.length));
}

/** The text at the same offsets, with comments blanked. */
export function withoutComments(text: string): string {
  return rewrite(text, blank, (literal) => literal);
}

/** Equal for two texts that differ only in comments, blank lines and line ends. */
export function codeOf(text: string): string {
  const lines = withoutComments(text.replace(/^\uFEFF/, '')).split('\n');
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}
