/** The user can mend this by changing the command, a setting or their project. It exits 2, and is never retried. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

interface InfrastructureOptions extends ErrorOptions {
  /** Waiting cannot help, as with a bad key. It stops the run. */
  fatal?: boolean;
  /** How long the service asked to be left alone. */
  retryAfterMs?: number;
}

/** A tool or service failed. This is never evidence about a goal; it is retried, and exits 3 if it stops the run. */
export class InfrastructureError extends Error {
  override readonly name = 'InfrastructureError';
  readonly fatal: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: InfrastructureOptions = {}) {
    super(message, options);
    this.fatal = options.fatal ?? false;
    this.retryAfterMs = options.retryAfterMs;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error, then its cause, and so on to the innermost. */
export function causesOf(error: unknown): unknown[] {
  return error instanceof Error && error.cause instanceof Error ? [error, ...causesOf(error.cause)] : [error];
}

/** Whether an error from Node, SQLite or PostgreSQL has one of these codes. */
export function hasCode(error: unknown, ...codes: (string | number)[]): boolean {
  return codes.includes((error as { code?: string | number } | undefined)?.code ?? '');
}

/** For `catch`: gives nothing for an error with one of these codes, and throws any other. */
export function ignoring(...codes: (string | number)[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

/** For `catch`: gives nothing for a fault in the user's input that is reported elsewhere, and throws any other error. */
export function ignoreUsageError(error: unknown): undefined {
  if (!(error instanceof UsageError)) throw error;
}
