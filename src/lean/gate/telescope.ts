import { hashOf, type TermHashes } from './termHashes.js';

/** A statement's leading binders, by the nodes of their types, and what follows them. */
function telescope({ constant }: TermHashes): { binders: number[]; conclusion: number } {
  const binders: number[] = [];
  let conclusion = constant.type;
  for (let node; (node = constant.nodes[conclusion]!)[0] === 'all'; conclusion = node[2] as number) {
    binders.push(node[1] as number);
  }
  return { binders, conclusion };
}

/** A hash of a statement that does not depend on the order of its binders, or on which are implicit. */
export function unorderedHash(terms: TermHashes): string {
  const { binders, conclusion } = telescope(terms);
  const hashAt = (position: number, label: (binder: number) => string): string =>
    terms.hashUnder(binders[position] ?? conclusion, (variable) => label(position - 1 - variable));
  // Variables are numbered as they are met, starting from the conclusion.
  const met: number[] = [];
  const numbers = binders.map(() => -1);
  /** For each binder, those whose types refer to it. */
  const users = binders.map(() => new Set<number>());
  /** The hash of each binder's type by the numbers given so far, until one that it refers to gets its number. */
  const drafts: (string | undefined)[] = [];
  const draftOf = (binder: number): string =>
    (drafts[binder] ??= hashAt(binder, (other) => users[other]!.add(binder) && String(numbers[other])));
  const numberOf = (binder: number): string => {
    if (numbers[binder] === -1) {
      numbers[binder] = met.push(binder) - 1;
      for (const user of users[binder]!) drafts[user] = undefined;
    }
    return String(numbers[binder]);
  };
  binders.forEach((_, binder) => draftOf(binder));
  const parts = [hashAt(binders.length, numberOf)];
  for (let done = 0; done < binders.length; done++) {
    if (done === met.length) {
      // A binder that nothing refers to comes before those that it refers to.
      const unused = [...binders.keys()].filter((binder) => numbers[binder] === -1 && users[binder]!.size === 0);
      numberOf(unused.reduce((least, binder) => (draftOf(binder) < draftOf(least) ? binder : least)));
    }
    parts.push(hashAt(met[done]!, numberOf));
  }
  return hashOf(parts);
}

/** Whether `after` is `before` with more binders, which nothing in `before` refers to. */
export function onlyAddsBinders(before: TermHashes, after: TermHashes): boolean {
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
