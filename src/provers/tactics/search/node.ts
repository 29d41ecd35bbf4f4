import type { Method, ProofStep } from '../methods/method.js';
import type { GoalState } from '../term/goal.js';
import type { GoalPosition } from './probe.js';

/** A method to ask, or a step to try with this much time. */
export type Entry = { cost: number } & ({ method: Method } | { step: ProofStep; limit: number });

/** A step that worked. All of its children must be solved. */
export interface Branch {
  step: ProofStep;
  digest: string;
  seconds: number;
  /** A node is shared by every branch that reaches its goal, and each has its own names for it. */
  children: { goal: GoalState; node: Node }[];
}

export interface Node {
  goal: GoalState;
  position: GoalPosition;
  history: ProofStep[];
  /** What is left to try, cheapest first. */
  agenda: Entry[];
  tried: string[];
  branches: Branch[];
  solution?: Branch;
  /** Seconds spent on steps that did not settle it. */
  wasted: number;
}

/** How fast a goal loses its turn as time goes into it. A solved goal's time is held against nobody. */
const EFFORT_WEIGHT = 0.9;
const EFFORT_UNIT = 0.4;
/** A goal that several branches share is counted for each. */
const MAX_EFFORT = 60;
const SIBLING_COST = 0.3;

export interface Choice {
  cost: number;
  /** From the root to the node whose next entry is due. */
  nodes: Node[];
  /** What has been wasted on the goal, and on the unsolved goals below it. */
  effort: number;
}

const NOTHING: Choice = { cost: Infinity, nodes: [], effort: 0 };

const riskOf = ({ kind, childCost = 1 }: ProofStep): number => (kind === 'safe' ? 0 : childCost <= 0.1 ? 0.5 : 1);
const total = (choices: Choice[]): number =>
  Math.min(
    MAX_EFFORT,
    choices.reduce((sum, { effort }) => sum + effort, 0),
  );

/** Marks solved nodes, and finds the cheapest thing left to try. In a branch, the hardest goal goes first. */
export function choose(root: Node): Choice {
  const seen = new Map<Node, Choice>();
  const ofBranch = (node: Node, branch: Branch): Choice => {
    const open = branch.children
      .map((child) => ({ child: child.node, choice: ofNode(child.node) }))
      .filter(({ child }) => !child.solution)
      .map(({ choice }) => {
        const penalty = EFFORT_WEIGHT * riskOf(branch.step) * Math.log2(1 + choice.effort / EFFORT_UNIT);
        return { ...choice, cost: choice.cost + penalty };
      });
    if (open.length === 0) node.solution ??= branch;
    const hardest = open.reduce((a, b) => (b.cost > a.cost ? b : a), open[0] ?? NOTHING);
    const childCost = (branch.step.childCost ?? branch.step.cost) + SIBLING_COST * Math.log2(open.length || 1);
    return { cost: hardest.cost + childCost, nodes: [node, ...hardest.nodes], effort: total(open) };
  };
  const ofNode = (node: Node): Choice => {
    if (node.solution) return NOTHING;
    const known = seen.get(node);
    if (known) return known;
    // A branch that leads back to this node is no way forward.
    seen.set(node, NOTHING);
    const own = { cost: node.agenda[0]?.cost ?? Infinity, nodes: [node], effort: node.wasted };
    const choices = [own, ...node.branches.map((branch) => ofBranch(node, branch))];
    const best = { ...choices.reduce((a, b) => (b.cost < a.cost ? b : a)), effort: total(choices) };
    seen.set(node, best);
    return best;
  };
  return ofNode(root);
}

export function schedule(node: Node, entry: Entry): void {
  const at = node.agenda.findIndex(({ cost }) => cost > entry.cost);
  node.agenda.splice(at < 0 ? node.agenda.length : at, 0, entry);
}
