import { COMMENT, commentEnd, ID_FIRST, ID_REST, NAME } from './lexer.js';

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

const IDENTIFIER = new RegExp(NAME, 'uy');
const PLAIN = new RegExp(`^${ID_FIRST}${ID_REST}*$`, 'u');
/** `/--` and `/-!` open doc comments, which are commands and so end the header. */
const TRIVIA = new RegExp(`[ \t\r\n]+|(?!/-[-!])(?:${COMMENT})`, 'y');

/** A name as Lean prints it, with `«»` around components that are not identifiers. */
export function printName(name: readonly string[]): string {
  return name.map((part) => (PLAIN.test(part) ? part : `«${part}»`)).join('.');
}

export function parseName(printed: string): string[] {
  return [...printed.matchAll(/«([^»]*)»|[^.]+/g)].map(([part, escaped]) => escaped ?? part);
}

/** The identifier or keyword that follows an offset, which is empty when something else does. */
function wordAfter(text: string, from: number): { word: string; end: number } {
  let at = from;
  for (;;) {
    TRIVIA.lastIndex = at;
    const trivia = TRIVIA.exec(text);
    if (!trivia) break;
    at = trivia[0] === '/-' ? commentEnd(text, at) : TRIVIA.lastIndex;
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
