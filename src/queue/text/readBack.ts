import type { Proof } from '../../core/goal/proof.js';
import type { Workpiece } from '../../core/goal/workpiece.js';
import { parseHeader } from '../../core/leanText/header.js';
import { NEGATION } from '../../core/leanText/negation.js';
import { helperOffset } from '../../core/leanText/render.js';
import { hang, lineStart, width, type Span } from '../../core/leanText/text.js';
import { closing } from './compose.js';

const isBalanced = (text: string): boolean => text.split(/[([{⟨]/).length === text.split(/[)\]}⟩]/).length;

/** A part of a text, with its lines moved left by the column at which it starts. */
function unindented(text: string, { start, end }: Span): string {
  const first = end - text.slice(start, end).trimStart().length;
  const margin = new RegExp(`\n {0,${width(text.slice(lineStart(text, first), first))}}`, 'g');
  return text.slice(first, end).replace(margin, '\n').trimEnd();
}

/**
 * What a module has between these fixed parts of its goal's text. The first part follows the imports, and the last ends
 * the module, before the goal's namespaces are closed.
 */
function gapsIn(module: string, { file, target }: Workpiece, parts: string[]): Span[] | undefined {
  const closers = closing({ text: file.text, span: target.span });
  const text = module
    .trimEnd()
    .slice(0, module.trimEnd().length - closers.length)
    .trimEnd();
  const [first = '', ...rest] = parts.map((part) => part.trimEnd());
  const head = first.slice(parseHeader(file.text).end).trimStart();
  let start = text.indexOf(head, parseHeader(module).end) + head.length;
  const gaps: Span[] = [];
  for (const [index, part] of rest.entries()) {
    let end = index === rest.length - 1 ? text.lastIndexOf(part) : text.indexOf(part, start);
    while (index > 0 && index < rest.length - 1 && end >= 0 && !isBalanced(text.slice(start, end)))
      end = text.indexOf(part, end + 1);
    if (end < start) return undefined;
    gaps.push({ start, end });
    start = end + part.length;
  }
  return gaps;
}

/** The proof that a library module was rendered from. It is a guess until the gate has accepted it. */
export function proofIn(module: string, piece: Workpiece): Proof | undefined {
  const { file, target } = piece;
  const above = helperOffset(file.text, target);
  const cuts = [0, above, above, ...target.holes.flatMap(({ start, end }) => [start, end]), target.span.end];
  const parts = cuts.flatMap((cut, index) => (index % 2 === 0 ? file.text.slice(cut, cuts[index + 1]) : []));
  const [helpers, ...holes] = gapsIn(module, piece, parts) ?? [];
  const fills = holes.map((gap, index) => {
    if (target.holes[index]!.kind === 'tactic') return unindented(module, gap);
    const by = /^\s*by\s/.exec(module.slice(gap.start, gap.end))?.[0];
    return by
      ? unindented(module, { ...gap, start: gap.start + by.length })
      : hang(`exact ${unindented(module, gap)}`, 6);
  });
  return helpers && { helpers: [unindented(module, helpers)].filter(Boolean), fills };
}

/** Likewise for a module that refutes its goal. */
export function refutationIn(module: string, piece: Workpiece): Proof | undefined {
  const opening = new RegExp(`private \\w+ ${NEGATION} .* := by$`, 'm').exec(module)?.[0];
  const gaps = opening ? gapsIn(module, piece, [piece.file.text.slice(0, piece.target.span.end), opening, '']) : [];
  const [helpers, fill] = gaps?.map((gap) => unindented(module, gap)) ?? [];
  return fill === undefined ? undefined : { helpers: helpers ? [helpers] : [], fills: [fill] };
}
