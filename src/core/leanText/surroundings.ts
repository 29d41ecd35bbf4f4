import { withoutComments } from './lexer.js';
import { lineEnd, lineStart, width, type Span } from './text.js';

/** What stands around a hole. Lean's blocks go by columns, so this decides where a fill's lines may start. */
export interface Surroundings {
  /** Its line up to the hole, with any earlier fills in it. */
  before: string;
  /** The rest of its line. */
  after: string;
  /** The end of the command's text before it, without comments or trailing space. */
  previous: string;
  /** The start of the command's text after it, past comments and space. */
  next: string;
  /** Where `next` starts, when that is on a later line. At the end of the command it is −1. */
  nextColumn: number | undefined;
  /** The column for a block that starts on the next line, where one would be read as the hole was. */
  blockColumn: number | undefined;
}

const MARGIN = /^(?: |[·.] )*/;
const BRACKETED = /\([^()]*\)|⟨[^⟨⟩]*⟩|\[[^[\]]*\]|\{[^{}]*\}/g;
const LAST_OPENER = /(?:(?::=|=>|↦)\s*)?(?:by|decreasing_by|all_goals)?\s*$/;
/** Each can start a block in mid-line, and what is nested in that block must lie to the right of it. */
const INNER_BLOCK =
  /[;·({[⟨]|:=|=>|\b(?:by|calc|where|do|first|try|repeat|\w+_goals|decreasing_by)\b|\b(?:with|fun)\s*\|/;

export function columnAt(text: string, offset: number): number {
  return width(text.slice(lineStart(text, offset), offset));
}

function withoutBrackets(text: string): string {
  const outer = text.replace(BRACKETED, ' ');
  return outer === text ? text : withoutBrackets(outer);
}

function blockColumn(text: string, command: Span, hole: Span, before: string, previous: string): number | undefined {
  // A statement that runs over several lines is indented further than its proof.
  const isBody = hole.end === command.end && /:=(?:\s*by)?$/.test(previous) && !/\b(?:calc|where)\b/.test(previous);
  if (isBody && before.trim() !== '') return columnAt(text, command.start) + 2;
  const margin = MARGIN.exec(before)![0].length;
  return INNER_BLOCK.test(withoutBrackets(before.slice(margin).replace(LAST_OPENER, ''))) ? undefined : margin + 2;
}

export function surroundings(text: string, command: Span, hole: Span, before: string): Surroundings {
  const previous = withoutComments(text.slice(command.start, hole.start)).trimEnd();
  const rest = text.slice(hole.end, command.end);
  const gap = rest.slice(0, withoutComments(rest).search(/\S|$/));
  const next = rest.slice(gap.length, gap.length + 8);
  const after = text.slice(hole.end, lineEnd(text, hole.end));
  const column = gap.includes('\n') ? width(gap.slice(gap.lastIndexOf('\n') + 1)) : undefined;
  const endsLine = withoutComments(after).trim() === '';
  const nextColumn = next === '' && endsLine ? -1 : column;
  const block = blockColumn(text, command, hole, before, previous);
  const fits = block !== undefined && nextColumn !== undefined && nextColumn < block;
  return { before, after, previous: previous.slice(-16), next, nextColumn, blockColumn: fits ? block : undefined };
}
