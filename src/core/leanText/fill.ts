import { endsInComment } from './lexer.js';
import type { Surroundings } from './surroundings.js';
import { hang, width } from './text.js';
import { isName } from './tokens.js';

/** Lean's own library keeps to this, and Mathlib has a linter for it. */
const LINE_LIMIT = 100;

const SEQUENCE_OPENER = /(?:^|[\s(⟨{])(?:by|=>|decreasing_by|all_goals|·|\.)$|[({]$/;
const BLOCK_OPENER = /(?:^|\s)(?:by|=>|decreasing_by|all_goals)\s+$/;
const TERM_OPENER = /(?::=|=>|↦|<\||[(⟨,]|\s(?:exact|from))$/;
/** A tactic with no part that could swallow what follows it, or be split by a combinator before it. */
const CLOSED_TACTIC = /^[\w']+(?: only| [+-]\w+)*(?: \[[^[\]\n]*\])?$/u;
const ANONYMOUS_CONSTRUCTOR = /^⟨[^⟨⟩]*⟩$/;
/** These reach past the goal that a `sorry` would close. */
const WIDE_TACTIC = /\b(?:all_goals|any_goals|repeat|rotate_left|rotate_right|done)\b/;

const isOneLine = (script: string): boolean => !script.includes('\n') && !endsInComment(script);
const lastTactic = (script: string): string =>
  script
    .split(/<;>|[;\n·]|=>/)
    .at(-1)!
    .trim();

/** Whether a script that starts at this column ends where the hole did, and leaves what follows alone. */
function endsCleanly(script: string, column: number, { next, nextColumn }: Surroundings): boolean {
  if (/^(?:<;>|[;▸∘]|<\||\|>)/.test(next)) return false;
  if (/^[)⟩}]/.test(next)) return nextColumn !== undefined || !endsInComment(script);
  const last = lastTactic(script);
  if (/^(?:,|:(?!=))/.test(next)) {
    return !endsInComment(script) && (CLOSED_TACTIC.test(last) || /^exact (?!.*\b(?:nomatch|by)\b)/.test(last));
  }
  if (nextColumn === undefined || nextColumn > column) return false;
  // The next alternative could be taken for one of the script's own, or for part of a pattern.
  return !next.startsWith('|') || !(/\brcases\b/.test(last) || (nextColumn === column && script.includes('|')));
}

function bracketed(prefix: string, script: string, column: number): string {
  return `(${prefix}${hang(endsInComment(script) ? `${script}\n)` : `${script})`, column + 1 + prefix.length)}`;
}

/** The script as a block on the next line, where it is too much for this one and can go there. */
function asBlock(script: string, column: number, { after, blockColumn }: Surroundings): string | undefined {
  const fitsLine = !script.includes('\n') && column + width(script + after) <= LINE_LIMIT;
  return fitsLine || blockColumn === undefined ? undefined : hang(`\n${script}`, blockColumn);
}

/** The text for a tactic hole. When it starts with a line break, it also stands for the spaces before the hole. */
export function tacticFill(script: string, around: Surroundings): string {
  const { before, previous, nextColumn } = around;
  const column = width(before);
  const isWide = WIDE_TACTIC.test(script);
  const startsSequence = before.trim() === '' ? !previous.endsWith('<;>') : SEQUENCE_OPENER.test(previous);
  if (!startsSequence || !endsCleanly(script, column, around)) {
    const isSingle = isOneLine(script) && (!/[;|]/.test(script) || previous.endsWith(';')) && !isWide;
    if (CLOSED_TACTIC.test(script) || (isSingle && endsCleanly(script, column, around))) return script;
    return bracketed(isWide && !previous.endsWith('<;>') ? '· ' : '', script, column);
  }
  // A tactic after the hole works on another goal, which a bullet keeps out of this script's reach.
  const hasSibling = nextColumn === column && !/^[|)⟩},]/.test(around.next);
  const needsFocus = hasSibling ? isWide || script.includes('\n') : isWide && previous.endsWith('(');
  if (needsFocus) return `· ${hang(script, column + 2)}`;
  return (BLOCK_OPENER.test(before) && asBlock(script, column, around)) || hang(script, column);
}

/** The text for a term hole. `bare` allows `exact term` to be written as the term alone. */
export function termFill(script: string, around: Surroundings, bare: boolean): string {
  const column = width(around.before);
  const isContinued = around.after.startsWith('.') || around.next.startsWith('▸');
  // `:= rfl` would also mark a theorem as a definitional rewrite, and so change how later proofs read.
  const canBeBare = bare && isOneLine(script) && !script.includes(';') && !/^exact \(?(?:Eq\.)?rfl\)?$/.test(script);
  const term = canBeBare && !isContinued ? /^exact (.+)$/.exec(script)?.[1] : undefined;
  if (term && (isName({ text: term.replace(/\.\d+/g, '') }) || ANONYMOUS_CONSTRUCTOR.test(term))) return term;
  if (!TERM_OPENER.test(around.previous) || !endsCleanly(script, column + 2, around)) {
    return term ? `(${term})` : bracketed('by ', script, column);
  }
  if (term && column + width(term + around.after) <= LINE_LIMIT) return term;
  return `by${asBlock(script, column + 3, around) ?? ` ${hang(script, column + 3)}`}`;
}
