import { posix } from 'node:path';
import { formatPatch as formatHunks, OMIT_HEADERS, structuredPatch } from 'diff';
import type { Change } from './layout.js';

/** Git reads a name up to a tab, so only a name with a control character, a quote or a backslash needs quoting. */
function quoted(name: string): string {
  const escaped = name.replace(/["\\]/g, '\\$&').replace(/[^ -\u{10FFFF}]/gu, (character) => {
    return `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  });
  return escaped === name ? name : `"${escaped}"`;
}

function filePatch({ path, before, after }: Change, prefix: string): string {
  const [from, to] = ['a', 'b'].map((side) => quoted(posix.join(side, prefix, path)));
  const end = to!.includes(' ') ? '\t' : '';
  const header = `diff --git ${from} ${to}\n${before === undefined ? 'new file mode 100644\n' : ''}`;
  if (!before && !after) return header;
  const hunks = formatHunks(structuredPatch('', '', before ?? '', after, '', '', { context: 3 }), OMIT_HEADERS);
  return `${header}--- ${before === undefined ? '/dev/null' : from + end}\n+++ ${to}${end}\n${hunks}`;
}

/**
 * A patch that `git apply` accepts. Inside a repository git reads paths from the top of it, so `prefix` is the path
 * from there to the project's root.
 */
export function formatPatch(changes: readonly Change[], { prefix = '' }: { prefix?: string } = {}): string {
  return changes
    .filter((change) => change.before !== change.after)
    .map((change) => filePatch(change, prefix))
    .join('');
}
