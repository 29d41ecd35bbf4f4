/** One `import` line. */
export interface Import {
  /** The components of the module's name, without `«»`. */
  name: string[];
  public: boolean;
  meta: boolean;
  all: boolean;
}

export interface Header {
  module: boolean;
  prelude: boolean;
  /** As written, without the implicit `Init`. */
  imports: Import[];
  /** The offset just after the header's last token, or 0 when it has none. */
  end: number;
}

const LETTER_LIKE = 'α-κμ-ωΑ-ΟΡ\\u03a2Τ-Ωϊ-ϻἀ-῾℀-⅏𝒜-𝖟À-ÖØ-öø-ſ';
const FIRST = `[A-Za-z_${LETTER_LIKE}]`;
const REST = `[\\w'!?${LETTER_LIKE}₀-₉ₐ-ₜᵢ-ᵪⱼ]`;
const PART = `«[^»]*»|${FIRST}${REST}*`;
const IDENTIFIER = new RegExp(`(?:${PART})(?:\\.(?:${PART}))*`, 'uy');
const PLAIN = new RegExp(`^${FIRST}${REST}*$`, 'u');
/** `/--` and `/-!` open doc comments, which are commands and so end the header. */
const TRIVIA = /[ \t\r\n]+|--[^\n]*|(\/-[^-!])/y;

/** A name as Lean prints it, with `«»` around components that are not identifiers. */
export function printName(name: readonly string[]): string {
  return name.map((part) => (PLAIN.test(part) ? part : `«${part}»`)).join('.');
}

export function parseName(printed: string): string[] {
  return [...printed.matchAll(/«([^»]*)»|[^.]+/g)].map(([part, escaped]) => escaped ?? part);
}

/** The offset after the block comment that is open at `from`, which may hold others. */
export function commentEnd(text: string, from: number): number {
  const mark = /\/-|-\//g;
  mark.lastIndex = from;
  for (let depth = 1; depth > 0;) {
    const found = mark.exec(text);
    if (!found) return text.length;
    depth += found[0] === '/-' ? 1 : -1;
  }
  return mark.lastIndex;
}

/** The identifier or keyword that follows an offset, which is empty when something else does. */
function wordAfter(text: string, from: number): { word: string; end: number } {
  let at = from;
  for (;;) {
    TRIVIA.lastIndex = at;
    const trivia = TRIVIA.exec(text);
    if (!trivia) break;
    at = trivia[1] ? commentEnd(text, TRIVIA.lastIndex) : TRIVIA.lastIndex;
  }
  IDENTIFIER.lastIndex = at;
  const word = IDENTIFIER.exec(text)?.[0] ?? '';
  return { word, end: at + word.length };
}

/** Reads as much of a header as is well formed. What is wrong with the rest is for Lean to say. */
export function parseHeader(text: string): Header {
  let at = 0;
  const take = (keyword: string): boolean => {
    const { word, end } = wordAfter(text, at);
    if (word === keyword) at = end;
    return word === keyword;
  };
  const header: Header = { module: take('module'), prelude: take('prelude'), imports: [], end: at };
  for (;;) {
    const modifiers = { public: take('public'), meta: take('meta') };
    if (!take('import')) return header;
    const all = take('all');
    const { word, end } = wordAfter(text, at);
    if (!word || word === 'import') return header;
    header.imports.push({ name: parseName(word), ...modifiers, all });
    header.end = at = end;
  }
}

/** Equal for two texts exactly when their headers load the same environment, whatever their comments and spacing. */
export function headerKey(text: string): string {
  const { module, prelude, imports } = parseHeader(text);
  return JSON.stringify([module, prelude, imports]);
}
