import type { Lab } from '../search/lab.js';
import type { Fact } from '../search/memory.js';
import type { Node } from '../search/node.js';
import { probe, type Probe } from '../search/probe.js';
import { wordsOf } from '../term/term.js';
import { layOut, leaf, scriptFor, type Tree } from './layout.js';
import { keepItems, listsIn } from './lists.js';

const lastPart = (name: string): string => name.split('.').at(-1)!;

/** Shortens a found proof, one checked change at a time, until the lab has spent `until`. */
class Tidier {
  constructor(
    private readonly lab: Lab,
    private readonly facts: Fact[],
    private readonly until: number,
  ) {}

  async tree(node: Node): Promise<Tree> {
    const { step, children, seconds } = node.solution!;
    if (children.length === 0) return leaf(await this.closer(node, step.tactic, seconds));
    const trees: Tree['children'] = [];
    for (const child of children) trees.push({ goal: child.goal, tree: await this.tree(child.node) });
    const last = trees.at(-1)!.tree;
    const limit = 0.2 + 2 * children.reduce((sum, child) => sum + child.node.solution!.seconds, 0);
    // A closer that the search has seen fail here is not worth a second check.
    const skippable = trees.length === 1 && (last.children.length > 0 || step.kind === 'safe');
    if (skippable && (await this.works(node, layOut(last, 'plain'), limit))) return last;
    return { tactic: step.tactic, children: trees };
  }

  async works(node: Node, tactic: string, limit: number): Promise<Probe | undefined> {
    if (this.lab.spent > this.until) return undefined;
    const result = await probe(this.lab, node.spot, this.facts, [{ tactic, kind: 'closer' }], limit);
    return result.kind === 'worked' ? result : undefined;
  }

  /** Lean's linter finds the unused arguments of `simp`. Those of `grind` are found by asking what it used. */
  private async closer(node: Node, tactic: string, seconds: number): Promise<string> {
    if (tactic === 'with_reducible rfl') return 'rfl';
    const [list, ...others] = listsIn(tactic);
    if (list?.tactic !== 'grind' || others.length > 0 || (list.items.length < 2 && !tactic.includes('+lax'))) return tactic;
    const limit = 0.3 + 3 * seconds;
    const report = await this.works(node, tactic.replace(/\bgrind(?=[^\n]*\[)/, 'grind?'), limit);
    if (report?.kind !== 'worked' || !report.suggestion) return tactic;
    const used = new Set(wordsOf(report.suggestion).flatMap((word) => word.split('.')));
    const shorter = keepItems(tactic, (item) => used.has(lastPart(wordsOf(item).at(-1) ?? ''))).replace(' +lax', '');
    return shorter !== tactic && (await this.works(node, shorter, limit)) ? shorter : tactic;
  }
}

/** The script for a solved root. */
export async function tidy(lab: Lab, root: Node, facts: Fact[], seconds: number): Promise<string> {
  const tree = await new Tidier(lab, facts, lab.spent + seconds).tree(root);
  const [plain, neat] = [scriptFor(root.goal, tree, 'plain'), scriptFor(root.goal, tree, 'neat')];
  if (neat === plain) return plain;
  const spot = { ...root.spot, path: [] };
  const result = await probe(lab, spot, facts, [{ tactic: neat, kind: 'closer' }], 1 + 2 * timeOf(root));
  return result.kind === 'worked' ? neat : plain;
}

function timeOf({ solution }: Node): number {
  return solution!.children.reduce((sum, child) => sum + timeOf(child.node), solution!.seconds);
}

/** The digests of the steps that close the goals of a solved node. */
export function closersOf({ solution }: Node): string[] {
  const { children, digest } = solution!;
  return children.length === 0 ? [digest] : children.flatMap((child) => closersOf(child.node));
}
