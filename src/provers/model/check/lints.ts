import type { Diagnostic } from '../../../core/declaration.js';
import type { Proof } from '../../../core/proof.js';
import { applyEdits, type Edit } from '../../../core/text.js';
import { rendered, reread, type Bench } from './bench.js';

/** A form of a proof that may do away with some of its warnings. */
type Remedy = (bench: Bench, proof: Proof, warnings: readonly Diagnostic[]) => Proof | undefined;

/** Stands where an argument was, until the commas around it are tidied. */
const GAP = '\0';
const DEPRECATED = /has been deprecated(?:: Use `([^`]+)` instead)?/;

/** Lean ends each linter's message, but for a deprecation, with the option that turns it off. */
export function linterOf({ message }: Diagnostic): string | undefined {
  return DEPRECATED.test(message) ? 'linter.deprecated' : /`set_option (linter\.[\w.]+) false`/.exec(message)?.[1];
}

function mend(warning: Diagnostic): Edit[] {
  const { start, end } = warning.span;
  const linter = linterOf(warning);
  const successor = DEPRECATED.exec(warning.message)?.[1];
  if (successor) return [{ start, end, text: successor }];
  if (linter === 'linter.unusedSimpArgs') return [{ start, end, text: GAP }];
  return linter === 'linter.unusedVariables' ? [{ start, end: start, text: '_' }] : [];
}

/** Drops unused simp arguments, marks unused names, and replaces deprecated ones. */
const mended: Remedy = (bench, proof, warnings) => {
  const all = warnings.flatMap(mend).sort((a, b) => a.start - b.start || b.end - a.end);
  let reached = -1;
  const edits = all.filter(({ start, end }) => start > reached && (reached = end) >= 0);
  const text = applyEdits(rendered(bench, proof), edits)
    .replaceAll(new RegExp(String.raw`,\s*${GAP}`, 'g'), '')
    .replaceAll(new RegExp(String.raw`${GAP},\s*`, 'g'), '')
    .replaceAll(`only [${GAP}]`, 'only []')
    .replaceAll(new RegExp(String.raw`\s*\[\s*${GAP}\s*\]`, 'g'), '');
  return edits.length > 0 ? reread(bench, text) : undefined;
};

/** Turns off just the linters that complain, and only inside the proof. */
const silenced: Remedy = (_, proof, warnings) => {
  const linters = [...new Set(warnings.flatMap((warning) => linterOf(warning) ?? []))];
  const quiet = (text: string): string => [...linters.map((name) => `set_option ${name} false in`), text].join('\n');
  return { helpers: proof.helpers.map(quiet), fills: proof.fills.map(quiet) };
};

/** A hypothesis or an instance of the statement that the proof does without can only be mentioned, not removed. */
const mentioned: Remedy = (bench, proof, warnings) => {
  const text = rendered(bench, proof);
  const terms = warnings.flatMap((warning) => {
    const linter = linterOf(warning);
    if (linter === 'linter.unusedVariables') return [text.slice(warning.span.start, warning.span.end)];
    const instances =
      linter === 'linter.unusedSectionVars' ? warning.message.matchAll(/^ +\[(?:\S+ : )?(.*)\]$/gm) : [];
    return [...instances].map((match) => `‹${match[1]}›`);
  });
  const lines = [...new Set(terms)].map((term) => `have _ := ${term}`);
  return { ...proof, fills: proof.fills.with(0, [...lines, proof.fills[0]].join('\n')) };
};

/** A proof that adds a warning to the user's build is taken back later, so these are tried in turn, the neatest first. */
export const REMEDIES = [mended, mentioned, silenced];
