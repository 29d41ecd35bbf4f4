import type { Proof } from '../../../core/goal/proof.js';
import type { Workpiece } from '../../../core/goal/workpiece.js';
import { IDENTIFIER, replaceWords } from '../term/term.js';

const DECLARED = new RegExp(
  String.raw`(?<!protected )\b(?:def|abbrev|theorem|lemma|inductive|structure) (${IDENTIFIER})`,
  'gu',
);

/** Writes the file's own declarations without the namespace that the goal is in, as their author would. */
export function withShortNames({ file, target }: Workpiece, { helpers, fills }: Proof): Proof {
  const namespace = target.name.slice(0, target.name.lastIndexOf('.') + 1);
  const above = file.text.slice(0, target.span.start);
  const declared = new Set(Array.from(above.matchAll(DECLARED), ([, name]) => name!));
  const shorten = (text: string): string =>
    replaceWords(text, (word) => {
      const short = word.slice(namespace.length);
      return word.startsWith(namespace) && (declared.has(short) || declared.has(word)) ? short : undefined;
    });
  return { helpers: helpers.map(shorten), fills: fills.map(shorten) };
}
