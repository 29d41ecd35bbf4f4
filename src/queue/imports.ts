import { parseHeader } from '../core/leanText/header.js';
import { normalise } from '../core/leanText/source.js';
import { readState, type Readable } from './state.js';

/** These texts with all the queue's files that they import, at any remove. A queue is too large to load whole. */
export async function withImported(tree: Readable, given: ReadonlyMap<string, string>): Promise<Map<string, string>> {
  const { otherSources } = await readState(tree);
  const texts = new Map(given);
  const seen = new Set<string>();
  // Iteration reaches the entries that it adds.
  for (const text of texts.values()) {
    for (const file of parseHeader(text).imports.map(({ name }) => `${name.join('/')}.lean`)) {
      if (seen.has(file)) continue;
      seen.add(file);
      for (const path of [`library/${file}`, file, ...otherSources.filter((other) => other.endsWith(`/${file}`))]) {
        const found = texts.has(path) ? undefined : await tree.read(path);
        if (found !== undefined) texts.set(path, normalise(found));
      }
    }
  }
  return texts;
}
