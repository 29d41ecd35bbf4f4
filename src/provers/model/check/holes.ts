import { commandsOf, type Command } from '../../../core/leanText/commands.js';
import type { Diagnostic } from '../../../core/goal/declaration.js';
import { bodyIndex } from '../../../core/leanText/statement.js';
import { applyEdits, type Edit } from '../../../core/leanText/text.js';
import type { Token } from '../../../core/leanText/tokens.js';
import { blocksOf, type Block } from './steps.js';

const UNSOLVED = /^unsolved goals/;
const NO_GOALS = /^no goals/i;

function replace(tokens: readonly Token[], first: number, last: number, text: string): Edit {
  return { start: tokens[first]!.start, end: tokens[last]!.end, text };
}

function closeBlock(tokens: readonly Token[], block: Block, message: string): Edit {
  const { end } = tokens[block.steps.at(-1)!.last]!;
  const goals = Math.max(1, message.match(/^⊢/gm)?.length ?? 0);
  return { start: end, end, text: `\n${' '.repeat(block.column)}sorry`.repeat(goals) };
}

/** A claim whose proof fails keeps its statement, since later steps use it. */
function reopenClaim(tokens: readonly Token[], step: Block['steps'][number], at: number): Edit | undefined {
  const inside = tokens.slice(step.first, step.last + 1);
  const level = (token: Token): boolean => token.depth === inside[0]!.depth;
  const assign = inside.findLastIndex((token, index) => step.first + index < at && token.text === ':=' && level(token));
  const isCalc = inside.slice(0, Math.max(0, assign)).some((token) => token.text === 'calc' && level(token));
  const isTyped = inside[0]!.text === 'have' && inside.slice(0, assign).some((one) => one.text === ':' && level(one));
  if (assign < 0 || !(isCalc || isTyped)) return undefined;
  const next = isCalc ? inside.findIndex((token, index) => index > assign && token.first && token.text === '_') : -1;
  const last = next < 0 ? step.last : step.first + next - 1;
  return at <= last ? replace(tokens, step.first + assign + 1, last, 'by sorry') : undefined;
}

function editFor({ tokens, start, end }: Command, blocks: readonly Block[], error: Diagnostic): Edit | undefined {
  const at = Math.max(0, tokens.findLastIndex((token) => token.start <= error.span.start)); // prettier-ignore
  const unfinished = blocks.findLast((block) => block.head <= at && at <= block.opener);
  if (unfinished && UNSOLVED.test(error.message)) return closeBlock(tokens, unfinished, error.message);
  const block = blocks.findLast(({ steps }) => steps[0]!.first <= at && at <= steps.at(-1)!.last);
  const step = block?.steps.findLast(({ first }) => first <= at);
  if (!block || !step) {
    const body = bodyIndex(tokens);
    if (body < 0 || at < body) return { start, end, text: '' };
    const whole = { first: body + 1, last: tokens.length - 1 };
    return (whole.first < at && reopenClaim(tokens, whole, at)) || replace(tokens, body, whole.last, ':= by sorry');
  }
  const { last } = block.steps.at(-1)!;
  if (NO_GOALS.test(error.message) && step !== block.steps[0]) {
    const kept = block.steps[block.steps.indexOf(step) - 1]!;
    return { start: tokens[kept.last]!.end, end: tokens[last]!.end, text: '' };
  }
  return reopenClaim(tokens, step, at) ?? replace(tokens, step.first, step.last, 'sorry');
}

/**
 * Turns each step that Lean refuses into a hole, closes each unfinished block with one, and drops steps that have no
 * goal left. Lean stops at a block's first error, so the result may show new ones.
 */
export function withHoles(text: string, errors: readonly Diagnostic[]): string {
  const commands = commandsOf(text).map((command) => ({ command, blocks: blocksOf(command.tokens) }));
  const edits: Edit[] = [];
  // A failing step may be why its block leaves goals, so those messages wait for the next round.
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
