import type { Proof } from '../../core/goal/proof.js';
import { wholeWords } from '../../core/leanText/lexer.js';
import { proofEdits } from '../../core/leanText/render.js';
import { applyEdits, type Edit, type Span } from '../../core/leanText/text.js';
import type { Workpiece } from '../../core/goal/workpiece.js';

const BETWEEN_HELPERS = '\n\x01\n';

/** Each place where a text has these words, however they are spaced. */
function placesOf(words: string, text: string): Span[] {
  return Array.from(text.matchAll(wholeWords(words)), ({ index, 0: match }) => ({
    start: index,
    end: index + match.length,
  }));
}

/** Rendering changes only white space and a few keywords, so an occurrence has the same number in both texts. */
function inSource(source: string, rendered: string, { start, end }: Span): Span | undefined {
  const words = rendered.slice(start, end);
  return placesOf(words, source)[placesOf(words, rendered).findIndex((place) => place.start === start)];
}

/** Makes edits to a proof, given by their places in the file that it is rendered in. Those outside it are not made. */
export function editProof({ file, target }: Workpiece, proof: Proof, edits: readonly Edit[]): Proof {
  const hasHelpers = proof.helpers.length > 0;
  const sources = [...(hasHelpers ? [proof.helpers.join(BETWEEN_HELPERS)] : []), ...proof.fills];
  let shift = 0;
  const parts = proofEdits(file.text, target, proof).map((part, index) => {
    const from = part.start + shift;
    shift += part.text.length - (part.end - part.start);
    const inside: Edit[] = [];
    for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
      if (start < from || end > from + part.text.length) continue;
      const span = inSource(sources[index]!, part.text, { start: start - from, end: end - from });
      if (span && span.start >= (inside.at(-1)?.end ?? 0)) inside.push({ ...span, text });
    }
    return applyEdits(sources[index]!, inside);
  });
  return { helpers: hasHelpers ? parts.shift()!.split(BETWEEN_HELPERS) : [], fills: parts };
}
