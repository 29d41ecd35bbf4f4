import { proofEdits } from '../../core/leanText/render.js';
import { applyEdits, type Edit } from '../../core/leanText/text.js';
import type { Sources } from '../../lake/workspace.js';
import { digest } from '../digest.js';
import { withFreeNames } from '../helpers.js';
import { standings, type Standing } from '../imports.js';
import type { Snapshot } from '../snapshot.js';
import type { Splice } from './plan.js';

export interface Spliced {
  splices: Splice[];
  edits: (Edit & { splice: Splice })[];
}

/** The project as it would be with some proofs written. */
export interface Version {
  base: Sources;
  sources: Sources;
  changed: Map<string, Spliced>;
  standings: Map<string, Standing>;
}

export async function versionWith(snapshot: Snapshot, splices: Splice[]): Promise<Version> {
  const base = await snapshot.sources();
  const changed = new Map<string, Spliced & { names: Set<string> }>();
  for (const splice of splices) {
    const file = changed.get(splice.file) ?? { splices: [], edits: [], names: new Set<string>() };
    changed.set(splice.file, file);
    // Each proof was found without the others, so two may have chosen one name for their helpers.
    const proof = withFreeNames(splice.proof, file.names);
    const edits = proofEdits(base.texts.get(splice.file)!, splice.goal.declaration, proof);
    file.splices.push(splice);
    file.edits.push(...edits.map((edit) => ({ ...edit, splice })));
  }
  const texts = new Map(base.texts);
  for (const [file, { edits }] of changed) texts.set(file, applyEdits(base.texts.get(file)!, edits));
  const { configuration, files } = snapshot.manifest;
  const hashOf = (file: string): string => (changed.has(file) ? digest(texts.get(file)) : (files[file]?.hash ?? ''));
  return {
    base,
    sources: { name: 'proved', texts },
    changed,
    standings: standings(snapshot.graph, configuration, hashOf),
  };
}

/** The proof in whose declaration or helpers this offset of the finished text lies, where there is just one. */
export function spliceAt({ splices, edits }: Spliced, offset: number): Splice | undefined {
  let shift = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (offset < edit.start + shift) break;
    if (offset < edit.start + shift + edit.text.length) return edit.splice;
    shift += edit.text.length - (edit.end - edit.start);
  }
  const around = splices.filter(({ goal: { declaration } }) => {
    return declaration.span.start <= offset - shift && offset - shift < declaration.span.end;
  });
  return around.length === 1 ? around[0] : undefined;
}
