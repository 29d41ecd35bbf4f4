/** All of a name that dot notation or an open namespace leaves to be seen. */
export function lastPart(name: string): string {
  return name.slice(name.endsWith('»') ? name.lastIndexOf('«') : name.lastIndexOf('.') + 1);
}

/** Whether two names could be one, written from different namespaces. */
export function sameName(a: string, b: string): boolean {
  return a === b || a.endsWith(`.${b}`) || b.endsWith(`.${a}`);
}

/**
 * A start for sub-lemmas' names that nothing in the text has. `wanted` should keep the parent's name as it is written,
 * since `theorem List.foo` opens `List` for its statement, and a sub-lemma needs that too.
 */
export function freeStem(text: string, wanted: string): string {
  let stem = wanted.replace(/«(.*?)»/g, (_, inside: string) => inside.replace(/^(?=\d)|\W+/g, '_'));
  while (text.includes(lastPart(stem))) stem += 'x';
  return stem;
}
