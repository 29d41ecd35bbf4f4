import type { Token } from '../../../core/leanText/tokens.js';

/** A run of tactics in one column. Steps and blocks are ranges of token indices, with the end included. */
export interface Block {
  /** The `by`, `·` or `=>` before it. */
  opener: number;
  /** Where Lean may place the message that it leaves goals unsolved: the opener, or the start of its case. */
  head: number;
  column: number;
  depth: number;
  steps: { first: number; last: number }[];
}

const CASE_TACTICS = new Set(['induction', 'cases', 'match', 'case', 'next', 'fun_induction', 'fun_cases']);
const CONTINUATIONS = new Set(['|', '<;>']);
const BINDERS = new Set(['∀', '∃', 'exists']);

/** Every tactic block of one declaration, outer ones first, by Lean's rule that indentation ends a block. */
export function blocksOf(tokens: readonly Token[]): Block[] {
  const blocks: Block[] = [];
  const open: (Block & { commas: number })[] = [];
  let head: number | undefined;
  tokens.forEach((token, index) => {
    const before = tokens[index - 1];
    if (head !== undefined) {
      open.push({ opener: index - 1, head, column: token.column, depth: token.depth, steps: [], commas: 0 });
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
    if (starts) block!.steps.push({ first: index, last: index });
    if (isLevel && BINDERS.has(token.text)) block.commas++;
    if (token.text !== ';') for (const outer of open) outer.steps.at(-1)!.last = index;

    head = undefined;
    if (token.text === 'by' || (starts && /^[·.(]$/.test(token.text))) head = index;
    const step = block?.steps.at(-1);
    if (token.text === '=>' && isLevel && step && CASE_TACTICS.has(tokens[step.first]!.text)) {
      head = index;
      while (head > step.first && !(tokens[head]!.text === '|' && tokens[head]!.depth === token.depth)) head--;
    }
  });
  return blocks;
}
