// Lean's lexical rules. The exported strings are sources for regular expressions with the `u` flag.

const LETTER_LIKE = 'α-κμ-ωΑ-ΟΡ\\u03a2Τ-Ωϊ-ϻἀ-῾℀-⅏𝒜-𝖟À-ÖØ-öø-ſ';
/** A character that can start an identifier, and one that can continue it: Lean's `isIdFirst` and `isIdRest`. */
export const ID_FIRST = `[A-Za-z_${LETTER_LIKE}]`;
export const ID_REST = `[\\w'!?${LETTER_LIKE}₀-₉ₐ-ₜᵢ-ᵪⱼ]`;
const ESCAPED = '«[^»]*»';
/** One component of a name, and a whole dotted name. Keywords match too. */
export const NAME_PART = `(?:${ESCAPED}|${ID_FIRST}${ID_REST}*)`;
export const NAME = `${NAME_PART}(?:\\.${NAME_PART})*`;

const STRING = String.raw`"(?:[^"\\]|\\[^])*"`;
const RAW_STRING = String.raw`r(?<hashes>#*)"[^]*?"\k<hashes>`;
/** Such as `s!"{f "x"}"`, whose terms may hold strings of their own. */
const INTERPOLATED = String.raw`(?<=\b[smf]!)"(?:[^"\\{]|\\[^]|\{(?:[^"{}]|${STRING})*\})*"`;
/** A quote that ends a symbol such as `]'`, `×'` or `⁻¹'` starts no character. */
const CHARACTER = String.raw`(?<![\]¹×Σ∑∏])'(?:[^'\\]|\\(?:x\w\w|u\w{4}|.))'`;
export const LITERAL = [RAW_STRING, INTERPOLATED, STRING, CHARACTER].join('|');
/** A whole line comment, or the start of a block comment, which `commentEnd` finishes. */
export const COMMENT = '--[^\\n]*|/-';

/** The offset after the block comment that starts at `start`. Block comments nest. */
export function commentEnd(text: string, start: number): number {
  const mark = /\/-|-\//g;
  // Lean looks at the third character only to tell a doc comment.
  mark.lastIndex = start + 3;
  for (let depth = 1; depth > 0;) {
    const found = mark.exec(text);
    if (!found) return text.length;
    depth += found[0] === '/-' ? 1 : -1;
  }
  return mark.lastIndex;
}

const NOT_CODE = new RegExp(`(${COMMENT})|${LITERAL}|${ESCAPED}`, 'gu');
const ENDS_IN_WORD = new RegExp(`${ID_REST}$`, 'u');

function blankComments(text: string, replaceLiteral: (literal: string) => string): string {
  let [result, at] = ['', 0];
  for (let found; (found = NOT_CODE.exec(text));) {
    const { 0: start, 1: comment, index } = found;
    // As in `h' 'a'` and `for"`, this is the end of an identifier, and starts no literal.
    if (/^['r]/.test(start) && ENDS_IN_WORD.test(text.slice(Math.max(at, index - 2), index))) {
      NOT_CODE.lastIndex = index + 1;
      continue;
    }
    if (start === '/-') NOT_CODE.lastIndex = commentEnd(text, index);
    const part = text.slice(index, NOT_CODE.lastIndex);
    result += text.slice(at, index);
    result += comment ? part.replace(/[^\n]+/g, (line) => ' '.repeat(line.length)) : replaceLiteral(part);
    at = NOT_CODE.lastIndex;
  }
  return result + text.slice(at);
}

/** The text at the same offsets, with comments blanked and literals filled in, so that a pattern finds only code. */
export function mask(text: string): string {
  return blankComments(text, (literal) => '_'.repeat(literal.length));
}

/** The text at the same offsets, with comments blanked. */
export function withoutComments(text: string): string {
  return blankComments(text, (literal) => literal);
}

/** Whether text that was added to its last line would be part of a comment. */
export function endsInComment(text: string): boolean {
  return withoutComments(`${text}x`).endsWith(' ');
}

/** Equal for two texts that differ only in comments, blank lines and line ends. */
export function codeOf(text: string): string {
  const lines = withoutComments(text.replace(/^\uFEFF/, '')).split('\n');
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}

/** Finds this text wherever it is not part of a longer identifier, however it is spaced. */
export function wholeWords(text: string): RegExp {
  const pattern = text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replace(/\s+/g, '\\s+');
  return new RegExp(`(?<!${ID_REST})${pattern}(?!${ID_REST})`, 'gu');
}
