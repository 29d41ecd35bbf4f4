import type { Diagnostic } from '../../core/goal/declaration.js';
import type { Rejected, Unchecked } from '../../core/goal/proof.js';

/** Ends a request to which Lean gave no answer: it crashed, or passed a limit. */
export class Interrupted extends Error {
  constructor(readonly verdict: Unchecked) {
    super(verdict.reason);
  }
}

/** Ends the judging of a reply, from whichever check it fails. */
export class Refusal extends Error {
  readonly verdict: Rejected;

  constructor(cause: Rejected['cause'], reason: string, diagnostics: Diagnostic[] = []) {
    super(reason);
    this.verdict = { kind: 'rejected', cause, reason, diagnostics };
  }
}

export function compileErrors(errors: Diagnostic[]): Refusal {
  const lines = errors.slice(0, 5).map(({ line, column, message }) => `${line}:${column}: ${message}`);
  return new Refusal('errors', lines.join('\n'), errors);
}
