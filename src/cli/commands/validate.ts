import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../core/errors.js';
import type { Change } from '../../layout/layout.js';
import { isQueue } from '../../queue/init.js';
import { formatViolation, validateFolder } from '../../records/validate.js';
import { findRoot } from '../../lake/root.js';
import { EXIT } from '../process.js';
import { printable, type Terminal } from '../output/terminal.js';

/** The swarm's results that are not in the working tree yet. A queue that it never worked on is left untouched. */
async function unapplied(terminal: Terminal, root: string): Promise<Change[]> {
  if (!existsSync(join(root, '.unsorry'))) return [];
  const { withProject } = await import('../../run/projects.js');
  return withProject(
    terminal,
    root,
    { withoutLean: true },
    async ({ layout }) => (await layout.pendingChanges({ allowConditional: false, withoutLean: true })).changes,
  );
}

export async function validateCommand(terminal: Terminal, path: string): Promise<number> {
  const root = await findRoot(path);
  if (!isQueue(root) && !existsSync(join(root, 'claims')))
    throw new UsageError(`${path} is not a queue: it has no goal records. \`unsorry init\` starts one.`);
  const violations = validateFolder(root, await unapplied(terminal, root));
  terminal.print(violations.map((violation) => `${printable(formatViolation(violation))}\n`).join(''));
  if (violations.length === 0) terminal.report('The records are valid.');
  return violations.length === 0 ? EXIT.done : EXIT.unfinished;
}
