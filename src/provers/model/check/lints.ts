import type { Diagnostic } from '../../../core/declaration.js';
import type { Proof } from '../../../core/proof.js';
import { applyEdits, type Edit } from '../../../core/text.js';
import { rendered, reread, type Bench } from './bench.js';

/** Lean ends each linter's message with the option that turns it off. */
export function linterOf({ message }: Diagnostic): string | undefined {
  return /`set_option (linter\.[\w.]+) false`/.exec(message)?.[1];
}

/** Stands where an argument was, until the commas around it are tidied. */
const GAP = '\0';

function mend(warning: Diagnostic): Edit[] {
  const { start, end } = warning.span;
  const linter = linterOf(warning);
  if (linter === 'linter.unusedSimpArgs') return [{ start, end, text: GAP }];
  return linter === 'linter.unusedVariables' ? [{ start, end: start, text: '_' }] : [];
}

/** The proof without the simp arguments and the names that Lean found unused. */
export function mended(bench: Bench, proof: Proof, warnings: readonly Diagnostic[]): Proof | undefined {
  const edits = [...new Map(warnings.flatMap(mend).map((edit) => [edit.start, edit])).values()];
  if (edits.length === 0) return undefined;
  const text = applyEdits(rendered(bench, proof), edits)
    .replaceAll(new RegExp(String.raw`,\s*${GAP}`, 'g'), '')
    .replaceAll(new RegExp(String.raw`${GAP},\s*`, 'g'), '')
    .replaceAll(`only [${GAP}]`, 'only []')
    .replaceAll(new RegExp(String.raw`\s*\[\s*${GAP}\s*\]`, 'g'), '');
  return reread(bench, text);
}

/** The proof with just the linters that complain turned off, and only inside it. */
export function silenced(proof: Proof, warnings: readonly Diagnostic[]): Proof | undefined {
  const linters = [...new Set(warnings.flatMap((warning) => linterOf(warning) ?? []))];
  const quiet = (text: string): string => [...linters.map((name) => `set_option ${name} false in`), text].join('\n');
  return linters.length === 0 ? undefined : { helpers: proof.helpers.map(quiet), fills: proof.fills.map(quiet) };
}
