import type { Branch, Node } from '../search/node.js';
import { leaf, type Tree } from './layout.js';

/** The share of a node's goal that is done along its most advanced branch, and that branch. */
function advance(node: Node, above: Node[]): { share: number; branch?: Branch } {
  if (node.solution) return { share: 1, branch: node.solution };
  let best: { share: number; branch?: Branch } = { share: 0 };
  for (const branch of node.branches) {
    // Following only the edges that first reached each node keeps this a walk over a tree.
    const shares = branch.children.map(({ node: child }) =>
      child.solution ? 1 : child.history.length === above.length + 1 ? advance(child, [...above, node]).share : 0,
    );
    if (branch.children.some((child) => above.includes(child.node))) continue;
    const mean = shares.reduce((sum, share) => sum + share, 0) / shares.length;
    const share =
      branch.step.kind === 'safe' ? Math.max(mean, 0.001) : mean / (2 + (branch.step.childCost ?? branch.step.cost));
    if (share > best.share) best = { share, branch };
  }
  return best;
}

/** The best try on a node, in which `open` gives the tactic for each goal that is left. `solved` hides the rest. */
export function bestTry(node: Node, open: (node: Node) => string, solved?: string, above: Node[] = []): Tree {
  if (solved && node.solution) return leaf(solved);
  const { branch } = advance(node, above);
  if (!branch) return leaf(open(node));
  const children = branch.children.map((child) => ({
    goal: child.goal,
    tree: bestTry(child.node, open, solved, [...above, node]),
  }));
  return { tactic: branch.step.tactic, children };
}
