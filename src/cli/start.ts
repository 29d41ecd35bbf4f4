#!/usr/bin/env node
import { CommanderError } from 'commander';
import { messageOf, UsageError } from '../core/errors.js';
import { redact, secretsOf } from '../core/settings/secrets.js';
import { EXIT } from './process.js';
import { openTerminal } from './output/terminal.js';
import { createProgram } from './program.js';

const terminal = openTerminal(process.env);

function fail(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  const detail = process.env.UNSORRY_LOG_LEVEL === 'debug' && error instanceof Error ? error.stack : undefined;
  terminal.divert();
  terminal.report(`unsorry: ${redact(detail ?? messageOf(error), secretsOf(process.env))}`);
  return error instanceof UsageError ? EXIT.usage : EXIT.infrastructure;
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.exit(fail(new Error(`Standard output cannot be written: ${error.message}`)));
});
process.on('uncaughtException', (error) => process.exit(fail(error)));

try {
  await createProgram(terminal, (code) => (process.exitCode = code)).parseAsync();
} catch (error) {
  process.exitCode = fail(error);
}
// Temporal's runtime would keep the process alive a while longer.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
