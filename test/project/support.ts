import { join } from 'node:path';
import { execaSync } from 'execa';
import { fixtures, scratch } from '../support/scratch.js';

/**
 * Two projects as release 0.1.0 left them in `/tmp/released`: `files`, in place, and `queue`. A first run proved `landed`,
 * refuted `wrong`, and split `half` into a proved and a demoted sub-lemma. `paused` was paused. A second run was killed
 * with one result saved and not landed, one goal claimed, and `waiting` not begun. Temporal's log has been folded
 * into its database.
 */
export function releasedProject(name) {
  const folder = scratch();
  execaSync('tar', ['-xzf', join(fixtures, 'state/0.1.0.tar.gz'), '--no-same-owner', '-C', folder, name]);
  return join(folder, name);
}

export const RELEASED_AT = Date.parse('2027-01-02T15:17:00Z');
