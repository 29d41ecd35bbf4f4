import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Declaration } from '../core/goal/declaration.js';
import { toId } from '../records/index.js';
import { digest } from '../tools/files.js';

/** One of the user's declarations with holes. */
export interface Goal {
  id: string;
  /** A hash of the configuration, the imports and the file's text up to the end of the declaration. */
  context: string;
  /** A hash of the declaration's own text. */
  body: string;
  /** Its index in the gate's survey. */
  index: number;
  declaration: Declaration;
}

const MAX_SLUG = 32;

function slug(name: string): string {
  // The end of a long name says more than its namespaces do.
  const parts = (toId(name) || 'goal').split('-');
  while (parts.length > 1 && parts.join('-').length > MAX_SLUG) parts.shift();
  return parts.join('-').slice(0, MAX_SLUG);
}

/** A user's goal has an id that ends in hex digits, so a trailing `-s1` is always a sub-goal's. */
export function parentOf(goal: string): string | undefined {
  return /^(.+)-s\d+$/.exec(goal)?.[1];
}

/** Unlike a goal's id, this stays the same when the declaration moves to another file. */
export function portableId(declaration: Declaration): string {
  return digest([declaration.name, declaration.signature]);
}

/** Names a file's declarations, in one pass over its text. `importsKey` is a hash of its imports and configuration. */
export function identify(file: string, text: string, importsKey: string, declarations: Declaration[]): Goal[] {
  const seen = new Map<string, number>();
  const prefix = createHash('sha256').update(importsKey);
  let hashed = 0;
  return declarations
    .map((declaration, index) => ({ declaration, index }))
    .sort((a, b) => a.declaration.span.end - b.declaration.span.end)
    .map(({ declaration, index }) => {
      const { name, fingerprint, span } = declaration;
      const identity = digest([name, fingerprint]);
      const ordinal = seen.get(identity) ?? 0;
      seen.set(identity, ordinal + 1);
      prefix.update(text.slice(hashed, span.end));
      hashed = span.end;
      const label = name === 'example' ? `${posix.basename(file, '.lean')} example` : name;
      return {
        id: `${slug(label)}-${digest([file, identity, ordinal]).slice(0, 8)}`,
        context: prefix.copy().digest('hex').slice(0, 32),
        body: digest([text.slice(span.start, span.end)]),
        index,
        declaration,
      };
    });
}
