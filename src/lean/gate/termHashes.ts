import { hash } from 'node:crypto';
import type { Constant, Level, Name, TermNode } from './wire.js';

/** The arguments that record a place in the source, which moves when text is added above it. */
const POSITIONAL = new Map([
  ['sorryAx', [2]],
  ['panicWithPos', [2, 3, 4]],
  ['panicWithPosWithDecl', [2, 4, 5]],
]);

export function hashOf(...parts: unknown[]): string {
  return hash('sha256', JSON.stringify(parts), 'hex');
}

export function mapLevel(level: Level, parameter: (name: Name) => Level): Level {
  if (level[0] === 'param') return parameter(level[1]);
  const [tag, ...parts] = level;
  return [tag, ...parts.map((part) => mapLevel(part, parameter))] as Level;
}

/** Each part of a node, with the number of binders that the node puts around it. */
function partsOf(node: TermNode): [index: number, binders: number][] {
  const part = (index: number, binders = 0): [number, number] => [index, binders];
  if (node[0] === 'app') return [part(node[1]), part(node[2])];
  if (node[0] === 'fun' || node[0] === 'all') return [part(node[1]), part(node[2], 1)];
  if (node[0] === 'let') return [part(node[1]), part(node[2]), part(node[3], 1)];
  return node[0] === 'proj' ? [part(node[1])] : [];
}

/** Hashes of a constant's terms, which do not depend on the names of bound variables or universe parameters. */
export class TermHashes {
  private readonly hashes: string[] = [];
  /** How many enclosing binders each node needs. */
  private readonly reach: number[] = [];
  private readonly spines: { head: Name; arguments: number }[] = [];

  /** `labels` stands for each constant that is referred to. */
  constructor(
    readonly constant: Constant,
    private readonly labels: ReadonlyMap<Name, string>,
  ) {
    constant.nodes.forEach((node, index) => {
      const spine = node[0] === 'app' ? this.spines[node[1]] : undefined;
      if (spine) this.spines[index] = { head: spine.head, arguments: spine.arguments + 1 };
      if (node[0] === 'const' && POSITIONAL.has(node[1])) this.spines[index] = { head: node[1], arguments: 0 };
      const reaches = partsOf(node).map(([part, binders]) => this.reach[part]! - binders);
      this.reach.push(node[0] === 'var' ? node[1] + 1 : Math.max(0, ...reaches));
      this.hashes.push(this.combine(node, (part) => this.hashes[part]!));
    });
  }

  hash(index: number): string {
    return this.hashes[index]!;
  }

  /**
   * The hash of a term under binders, whose variables `label` names by their de Bruijn indices. It meets them from left
   * to right. Terms can be nested deeper than calls can, so it keeps its own stack.
   */
  hashUnder(index: number, label: (variable: number) => string): string {
    const known = new Map<string, string>();
    const hashAt = (at: number, depth: number): string | undefined =>
      this.reach[at]! <= depth ? this.hash(at) : known.get(`${at} ${depth}`);
    const pending: [at: number, depth: number][] = [[index, 0]];
    while (hashAt(index, 0) === undefined) {
      const [at, depth] = pending.at(-1)!;
      const node = this.constant.nodes[at]!;
      const missing = partsOf(node).find(([part, binders]) => hashAt(part, depth + binders) === undefined);
      if (missing) {
        pending.push([missing[0], depth + missing[1]]);
        continue;
      }
      const hashPart = (part: number, binders: number): string => hashAt(part, depth + binders)!;
      known.set(`${at} ${depth}`, node[0] === 'var' ? label(node[1] - depth) : this.combine(node, hashPart));
      pending.pop();
    }
    return hashAt(index, 0)!;
  }

  private level(level: Level): Level {
    const { levels } = this.constant;
    return mapLevel(level, (name) => ['param', levels.includes(name) ? String(levels.indexOf(name)) : name]);
  }

  private combine(node: TermNode, hashPart: (part: number, binders: number) => string): string {
    const parts = partsOf(node).map(([part, binders]) => hashPart(part, binders));
    switch (node[0]) {
      case 'app': {
        const spine = this.spines[node[1]];
        return hashOf('app', spine && POSITIONAL.get(spine.head)!.includes(spine.arguments) ? parts[0] : parts);
      }
      case 'all':
        return hashOf('all', parts, node[3]);
      case 'proj':
        return hashOf('proj', parts, this.labels.get(node[2]), node[3]);
      case 'const':
        return hashOf('const', this.labels.get(node[1]), ...node[2].map((level) => this.level(level)));
      case 'sort':
        return hashOf('sort', this.level(node[1]));
      default:
        return hashOf(node[0], parts.length > 0 ? parts : node[1]);
    }
  }
}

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
