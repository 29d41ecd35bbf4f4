import { hashOf, type Terms } from './terms.js';

/** A statement's leading binders, by the nodes of their types, and what follows them. */
function telescope({ constant }: Terms): { binders: number[]; conclusion: number } {
  const binders: number[] = [];
  let conclusion = constant.type;
  for (let node; (node = constant.nodes[conclusion]!)[0] === 'all'; conclusion = node[2] as number) {
    binders.push(node[1] as number);
  }
  return { binders, conclusion };
}

/** A hash of a statement that does not depend on the order of its binders, or on which are implicit. */
export function unorderedHash(terms: Terms): string {
  const { binders, conclusion } = telescope(terms);
  // Variables are numbered as they are met, starting from the conclusion.
  const met: number[] = [];
  const numberOf = (binder: number): string =>
    String(met.includes(binder) ? met.indexOf(binder) : met.push(binder) - 1);
  const hashAt = (position: number, label = numberOf): string =>
    terms.hashUnder(binders[position] ?? conclusion, (variable) => label(position - 1 - variable));
  const parts = [hashAt(binders.length)];
  const soFar = (binder: number): string => String(met.indexOf(binder));
  for (let done = 0; done < binders.length; done++) {
    if (done === met.length) {
      const rest = [...binders.keys()].filter((binder) => !met.includes(binder));
      // A binder that nothing refers to comes before those that it refers to.
      const used = new Set<number>();
      const hashes = rest.map((binder) => ({
        binder,
        hash: hashAt(binder, (other) => used.add(other) && soFar(other)),
      }));
      met.push(hashes.filter(({ binder }) => !used.has(binder)).sort((a, b) => (a.hash < b.hash ? -1 : 1))[0]!.binder);
    }
    parts.push(hashAt(met[done]!));
  }
  return hashOf(parts);
}

/** Whether `after` is `before` with more binders, which nothing in `before` refers to. */
export function onlyAddsBinders(before: Terms, after: Terms): boolean {
  const [old, now] = [telescope(before), telescope(after)];
  const matches: string[] = [];
  let matched = 0;
  const agree = (was: number, is: number): boolean =>
    before.hashUnder(was, (variable) => String(matched - 1 - variable)) ===
    after.hashUnder(is, (variable) => matches.at(-1 - variable)!);
  for (const binder of now.binders) {
    matches.push(matched < old.binders.length && agree(old.binders[matched]!, binder) ? String(matched++) : 'added');
  }
  return matched === old.binders.length && agree(old.conclusion, now.conclusion);
}
