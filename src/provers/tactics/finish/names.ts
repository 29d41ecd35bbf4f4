import type { Proof } from '../../../core/goal/proof.js';
import type { Workpiece } from '../../../core/goal/workpiece.js';
import { NAME } from '../../../core/leanText/lexer.js';
import { replaceWords } from '../term/term.js';

const DECLARED = new RegExp(
  String.raw`(?<!protected )\b(?:def|abbrev|theorem|lemma|inductive|structure) (${NAME})`,
  'gu',
);

const NUMBER_SETS = new Map(Object.entries({ Nat: 'ℕ', Int: 'ℤ', Rat: 'ℚ', Real: 'ℝ' }));

/** Writes names as the file's author would: its own declarations without the goal's namespace, and `ℕ` if it has that. */
export function withShortNames({ file, target }: Workpiece, { helpers, fills }: Proof): Proof {
  const namespace = target.name.slice(0, target.name.lastIndexOf('.') + 1);
  const above = file.text.slice(0, target.span.start);
  const declared = new Set(Array.from(above.matchAll(DECLARED), ([, name]) => name!));
  const numberSets = /[ℕℤℚℝ]/.test(file.text) ? NUMBER_SETS : new Map<string, string>();
  const shorten = (text: string): string =>
    replaceWords(text, (word) => {
      if (numberSets.has(word)) return numberSets.get(word);
      const short = word.slice(namespace.length);
      return word.startsWith(namespace) && (declared.has(short) || declared.has(word)) ? short : undefined;
    });
  return { helpers: helpers.map(shorten), fills: fills.map(shorten) };
}
