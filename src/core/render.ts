import type { Declaration, Hole } from './declaration.js';
import type { Proof } from './proof.js';
import { applyEdits, hang, lineEnd, lineStart, width, type Edit } from './text.js';

type Target = Pick<Declaration, 'span' | 'holes'>;

/** What stands around a hole on its own line. */
interface Surroundings {
  before: string;
  after: string;
  /** Nothing but a comment follows. */
  last: boolean;
  /** The column for a block that starts on the next line. */
  blockColumn: number;
}

const SEQUENCE_START = /(?:^|[\s(⟨])(?:by|=>|decreasing_by|all_goals|·|\.)\s*$|^\s*$/;
const BLOCK_OPENER = /(?:^|\s)(?:by|=>|decreasing_by)\s+$/;
const TERM_OPENER = /(?::=|=>|↦|[(⟨,]|\s(?:exact|from))\s*$/;
/** A tactic with no part that could swallow what follows it, or be split by a combinator before it. */
const CLOSED_TACTIC = /^[\w']+(?: only| \+\w+)*(?: \[[^[\]\n]*\])?$/u;
const ATOM = /^[^\s()⟨⟩]+$/;

function surroundings(text: string, target: Target, hole: Hole): Surroundings {
  const start = lineStart(text, hole.start);
  const before = text.slice(start, hole.start);
  const after = text.slice(hole.end, lineEnd(text, hole.end));
  // A statement that runs over several lines is indented further than its proof.
  const head = text.slice(target.span.start, hole.start);
  const isBody =
    target.holes.length === 1 && !/\bby\b|\bwhere\b|=>|\bcalc\b/.test(head.replace(/:=\s*(?:by\s*)?$/, ''));
  const base = isBody
    ? target.span.start - lineStart(text, target.span.start)
    : /^(?:\s|[·.] )*/.exec(before)![0].length;
  return { before, after, last: /^\s*(?:--.*)?$/.test(after), blockColumn: base + 2 };
}

function bracketed(prefix: string, script: string, around: Surroundings): string {
  // A line comment at the end of the script would swallow the bracket.
  const closed = /--[^\n]*$/.test(script) ? `${script}\n)` : `${script})`;
  return `(${prefix}${hang(closed, width(around.before) + 1 + prefix.length)}`;
}

function onNextLine(script: string, around: Surroundings): string {
  return hang(`\n${script}`, around.blockColumn);
}

function tacticEdit(hole: Hole, script: string, around: Surroundings): Edit {
  const edit = (text: string, start = hole.start): Edit => ({ start, end: hole.end, text });
  if (CLOSED_TACTIC.test(script)) return edit(script);
  if (!around.last || !SEQUENCE_START.test(around.before)) {
    const fitsInline = !script.includes('\n') && !script.includes('--') && SEQUENCE_START.test(around.before);
    return edit(fitsInline && /^\s*[)⟩}]/.test(around.after) ? script : bracketed('', script, around));
  }
  if (script.includes('\n') && BLOCK_OPENER.test(around.before)) {
    const spaces = around.before.length - around.before.trimEnd().length;
    return edit(onNextLine(script, around), hole.start - spaces);
  }
  return edit(hang(script, width(around.before)));
}

function termEdit(text: string, target: Target, hole: Hole, script: string, around: Surroundings): Edit {
  const edit = (replacement: string): Edit => ({ start: hole.start, end: hole.end, text: replacement });
  const oneLine = !script.includes('\n') && !script.includes('--');
  const term = oneLine && !/;|<;>/.test(script) ? /^exact (.+)$/.exec(script)?.[1] : undefined;
  // `:= rfl` would also mark a theorem as a definitional rewrite, and so change how later proofs read.
  if (term && ATOM.test(term) && !/^(?:Eq\.)?rfl$/.test(term)) return edit(term);
  const opens = TERM_OPENER.test(text.slice(target.span.start, hole.start).trimEnd().slice(-8));
  const nextToken = text.slice(hole.end, target.span.end).replace(/^(?:\s|--.*)*/, '');
  const continues = /^(?:[▸.∘]|<\||\|>)/.test(nextToken);
  const closes = /^\s*[)⟩}]/.test(around.after) || (/^\s*,/.test(around.after) && CLOSED_TACTIC.test(script));
  if (!opens || continues || !(around.last || (closes && oneLine))) return edit(bracketed('by ', script, around));
  if (term && !ATOM.test(term)) return edit(term);
  if (oneLine) return edit(`by ${script}`);
  const column = around.before.trim() === '' ? around.before.length + 2 : around.blockColumn;
  return edit(`by${onNextLine(script, { ...around, blockColumn: column })}`);
}

/** Where helpers go: above the declaration, and above the line comments that stand directly over it. */
export function helperOffset(text: string, target: Target): number {
  let at = lineStart(text, target.span.start);
  if (text.slice(at, target.span.start).trim() !== '') return target.span.start;
  while (at > 0) {
    const previous = lineStart(text, at - 1);
    const line = text.slice(previous, at);
    if (!/^\s*--/.test(line) || line.includes('-/')) break;
    at = previous;
  }
  return at;
}

/** Puts whole declarations above the target. */
export function helperEdit(text: string, target: Target, helpers: string[]): Edit {
  const at = helperOffset(text, target);
  const margin = /^ */.exec(text.slice(at, target.span.start + 1))![0];
  const placed = helpers.map((helper) => `${margin}${hang(helper.trim(), margin.length)}\n\n`);
  return { start: at, end: at, text: placed.join('') };
}

/** The edits that put a proof into a declaration, laid out to match the text around each hole. */
export function proofEdits(text: string, target: Target, proof: Proof): Edit[] {
  if (proof.fills.length !== target.holes.length) {
    throw new RangeError(`A proof with ${proof.fills.length} fills does not fit ${target.holes.length} holes.`);
  }
  const edits = target.holes.map((hole, index) => {
    const script = proof.fills[index]!.trim();
    const around = surroundings(text, target, hole);
    return hole.kind === 'tactic' ? tacticEdit(hole, script, around) : termEdit(text, target, hole, script, around);
  });
  return proof.helpers.length === 0 ? edits : [helperEdit(text, target, proof.helpers), ...edits];
}

/** The file up to the end of the declaration, with the proof in it. Nothing later can bear on that proof. */
export function renderThrough(text: string, target: Target, proof: Proof): string {
  return `${applyEdits(text.slice(0, target.span.end), proofEdits(text, target, proof))}\n`;
}
