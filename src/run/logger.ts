import { pino, type Logger } from 'pino';
import { redact, secretsOf } from '../core/settings/secrets.js';
import type { Context } from './context.js';

/** JSON lines on standard error, with no key in them. */
export function createLogger({ env, settings }: Pick<Context, 'env' | 'settings'>): Logger {
  const secrets = secretsOf(env);
  return pino(
    { level: settings.logLevel ?? 'silent' },
    { write: (line: string) => process.stderr.write(redact(line, secrets)) },
  );
}
