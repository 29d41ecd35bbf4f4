import { bodyIndex, commandsOf, type Command } from '../../../core/leanText/commands.js';
import type { Diagnostic } from '../../../core/goal/declaration.js';
import { applyEdits, type Edit } from '../../../core/leanText/text.js';
import type { Token } from '../../../core/leanText/tokens.js';

/** A run of tactics in one column. Tactics and blocks are ranges of token indices, with the end included. */
interface Block {
  /** The `by`, `·` or `=>` before it. */
  opener: number;
  /** Where Lean may place the message that it leaves goals unsolved: the opener, or the start of its case. */
  head: number;
  column: number;
  depth: number;
  tactics: { first: number; last: number }[];
}

const CASE_TACTICS = new Set(['induction', 'cases', 'match', 'case', 'next', 'fun_induction', 'fun_cases']);
const CONTINUATIONS = new Set(['|', '<;>']);
const BINDERS = new Set(['∀', '∃', 'exists']);

/** Every tactic block of one declaration, outer ones first, by Lean's rule that indentation ends a block. */
function blocksOf(tokens: readonly Token[]): Block[] {
  const blocks: Block[] = [];
  const open: (Block & { commas: number })[] = [];
  let head: number | undefined;
  tokens.forEach((token, index) => {
    const before = tokens[index - 1];
    if (head !== undefined) {
      open.push({ opener: index - 1, head, column: token.column, depth: token.depth, tactics: [], commas: 0 });
      blocks.push(open.at(-1)!);
    }
    const ends = (block: (typeof open)[number]): boolean =>
      token.depth < block.depth ||
      (token.first && token.column < block.column) ||
      (token.first && token.text === '|' && token.column === block.column && tokens[block.head]!.text === '|') ||
      (token.text === ',' && token.depth === block.depth && block.depth > 0 && block.commas-- === 0);
    while (head === undefined && open.length > 0 && ends(open.at(-1)!)) open.pop();

    const block = open.at(-1);
    const isLevel = token.depth === block?.depth;
    const onNewLine = token.first && token.column === block?.column && !CONTINUATIONS.has(token.text);
    const starts = head !== undefined || (isLevel && ((onNewLine && before?.text !== '<;>') || before?.text === ';'));
    if (starts) block!.tactics.push({ first: index, last: index });
    if (isLevel && BINDERS.has(token.text)) block.commas++;
    if (token.text !== ';') for (const outer of open) outer.tactics.at(-1)!.last = index;

    head = undefined;
    if (token.text === 'by' || (starts && /^[·.(]$/.test(token.text))) head = index;
    const tactic = block?.tactics.at(-1);
    if (token.text === '=>' && isLevel && tactic && CASE_TACTICS.has(tokens[tactic.first]!.text)) {
      head = index;
      while (head > tactic.first && !(tokens[head]!.text === '|' && tokens[head]!.depth === token.depth)) head--;
    }
  });
  return blocks;
}

const UNSOLVED = /^unsolved goals/;
const NO_GOALS = /^no goals/i;

function replace(tokens: readonly Token[], first: number, last: number, text: string): Edit {
  return { start: tokens[first]!.start, end: tokens[last]!.end, text };
}

function closeBlock(tokens: readonly Token[], block: Block, message: string): Edit {
  const { end } = tokens[block.tactics.at(-1)!.last]!;
  const goals = Math.max(1, message.match(/^⊢/gm)?.length ?? 0);
  return { start: end, end, text: `\n${' '.repeat(block.column)}sorry`.repeat(goals) };
}

/** A `have` or a `calc` line whose proof fails keeps its statement, since later tactics use it. */
function holeInHave(tokens: readonly Token[], tactic: Block['tactics'][number], at: number): Edit | undefined {
  const inside = tokens.slice(tactic.first, tactic.last + 1);
  const level = (token: Token): boolean => token.depth === inside[0]!.depth;
  const assign = inside.findLastIndex(
    (token, index) => tactic.first + index < at && token.text === ':=' && level(token),
  );
  const isCalc = inside.slice(0, Math.max(0, assign)).some((token) => token.text === 'calc' && level(token));
  const isTyped = inside[0]!.text === 'have' && inside.slice(0, assign).some((one) => one.text === ':' && level(one));
  if (assign < 0 || !(isCalc || isTyped)) return undefined;
  const next = isCalc ? inside.findIndex((token, index) => index > assign && token.first && token.text === '_') : -1;
  const last = next < 0 ? tactic.last : tactic.first + next - 1;
  return at <= last ? replace(tokens, tactic.first + assign + 1, last, 'by sorry') : undefined;
}

function editFor({ tokens, start, end }: Command, blocks: readonly Block[], error: Diagnostic): Edit | undefined {
  const at = Math.max(0, tokens.findLastIndex((token) => token.start <= error.span.start)); // prettier-ignore
  const unfinished = blocks.findLast((block) => block.head <= at && at <= block.opener);
  if (unfinished && UNSOLVED.test(error.message)) return closeBlock(tokens, unfinished, error.message);
  const block = blocks.findLast(({ tactics }) => tactics[0]!.first <= at && at <= tactics.at(-1)!.last);
  const tactic = block?.tactics.findLast(({ first }) => first <= at);
  if (!block || !tactic) {
    const body = bodyIndex(tokens);
    if (body < 0 || at < body) return { start, end, text: '' };
    const whole = { first: body + 1, last: tokens.length - 1 };
    return (whole.first < at && holeInHave(tokens, whole, at)) || replace(tokens, body, whole.last, ':= by sorry');
  }
  const { last } = block.tactics.at(-1)!;
  if (NO_GOALS.test(error.message) && tactic !== block.tactics[0]) {
    const kept = block.tactics[block.tactics.indexOf(tactic) - 1]!;
    return { start: tokens[kept.last]!.end, end: tokens[last]!.end, text: '' };
  }
  return holeInHave(tokens, tactic, at) ?? replace(tokens, tactic.first, tactic.last, 'sorry');
}

/**
 * Turns each tactic that Lean refuses into a hole, closes each unfinished block with one, and drops tactics that have no
 * goal left. Lean stops at a block's first error, so the result may show new ones.
 */
export function withHoles(text: string, errors: readonly Diagnostic[]): string {
  const commands = commandsOf(text).map((command) => ({ command, blocks: blocksOf(command.tokens) }));
  const edits: Edit[] = [];
  // A failing tactic may be why its block leaves goals, so those messages wait for the next round.
  const failing = errors.filter(({ message }) => !UNSOLVED.test(message));
  for (const error of failing.length > 0 ? failing : errors) {
    const owner = commands.findLast(({ command }) => command.start <= error.span.start);
    const edit = owner && editFor(owner.command, owner.blocks, error);
    const overlaps = (other: Edit): boolean =>
      (edit!.start < other.end && other.start < edit!.end) || edit!.start === other.start;
    if (edit && !edits.some(overlaps)) edits.push(edit);
  }
  return applyEdits(text, edits);
}
