import { Heap } from 'heap-js';
import { compile } from '../algebra/compute.js';
import { admitted, holdsAt, samplePoints } from '../algebra/points.js';
import { isWhole } from '../algebra/types.js';
import { hypotheses, variables, type GoalState } from '../term/goal.js';
import { named, subterms, valueOf, type Term } from '../term/term.js';
import type { Form } from './forms.js';
import { Inferences, type Inference } from './inferences.js';
import type { Rules } from './rules.js';

/** A claim, and once it is proved, the step that proves it. */
export interface Claim {
  form: Form;
  cost: number;
  expanded: boolean;
  waiting: Attempt[];
  proof?: { inference: Inference; parts: Claim[] };
}

interface Attempt {
  claim: Claim;
  inference: Inference;
  /** The premises proved so far. */
  parts: Claim[];
}

const SIZE_COST = 0.16;
const MAX_GROWTH = 14;
const POINTS = 32;
const LINEAR = new Set(['+', '-', '=', '≠', '<', '≤', '>', '≥', '¬', '∧', '∨']);

function isLinear(term: Term): boolean {
  return subterms(term).every(({ form, head, args }) => args.length === 0 || (form === 'operator' && LINEAR.has(head)));
}

/**
 * Searches backwards from a goal, cheapest claim first, by applying rules and rewriting with them. A step costs
 * microseconds here and milliseconds in Lean. A claim about numbers that fails on sample values is dropped at once.
 */
export class Derivation {
  readonly root: Claim;
  private readonly inferences: Inferences;
  private readonly claims = new Map<Form, Claim>();
  private readonly queue = new Heap<[number, Claim]>(([a], [b]) => a - b);
  private readonly truths = new Map<Form, boolean | undefined>();
  private readonly inputs: Term[];
  private readonly points: bigint[][];
  /** Where the hypotheses that `omega` reads hold. */
  private readonly linearPoints: bigint[][];
  private readonly isLinearlyAdmitted: (point: bigint[]) => boolean;
  private readonly limit: number;

  constructor(
    private readonly goal: GoalState,
    rules: Rules,
  ) {
    this.inferences = new Inferences(goal, rules);
    const numbers = variables(goal).filter(({ type }) => type.head === 'Nat' || type.head === 'Int');
    this.inputs = numbers.map(({ name }) => named(name));
    const computable = hypotheses(goal).every(({ type }) => compile(type, this.inputs, goal));
    this.points = computable ? samplePoints(goal, numbers, POINTS) : [];
    const linear = goal.locals.filter(({ role, type }) => role !== 'proof' || isLinear(type));
    this.linearPoints = samplePoints({ ...goal, locals: linear }, numbers, POINTS);
    this.isLinearlyAdmitted = admitted({ ...goal, locals: linear }, numbers);
    const form = this.inferences.forms.of(goal.target);
    this.limit = form.size + MAX_GROWTH;
    this.root = this.claimFor(form, 0);
  }

  get over(): boolean {
    return Boolean(this.root.proof) || this.queue.isEmpty();
  }

  /** Looks at about this many more inferences. */
  run(inferences: number): void {
    while (inferences-- > 0 && !this.over) {
      const [, claim] = this.queue.pop()!;
      if (claim.expanded || claim.proof || (claim !== this.root && claim.waiting.every((each) => each.claim.proof)))
        continue;
      claim.expanded = true;
      for (const inference of this.inferences.of(claim.form)) {
        inferences--;
        this.advance({ claim, inference, parts: [] });
      }
    }
  }

  /** Nothing where it cannot be computed. */
  private holds(form: Form): boolean | undefined {
    if (this.points.length > 0 && !this.truths.has(form)) {
      const test = compile(form, this.inputs, this.goal);
      this.truths.set(form, test && this.points.every((point) => holdsAt(test, point) !== false));
    }
    return this.truths.get(form);
  }

  private isRoutine(form: Form): boolean {
    const test = form.size < 8 && isWhole(form, this.goal) && isLinear(form) && compile(form, this.inputs, this.goal);
    if (!test || this.linearPoints.length === 0) return false;
    // The samples are small, and a claim is likeliest to fail beside its own numbers.
    const edges = subterms(form)
      .flatMap((part) => valueOf(part) ?? [])
      .flatMap((value) => [value, value + 1n]);
    const beside = this.linearPoints.flatMap((point) =>
      edges.flatMap((edge) => point.map((_, at) => point.with(at, edge))),
    );
    return this.linearPoints.every(test) && beside.every((point) => test(point) || !this.isLinearlyAdmitted(point));
  }

  private claimFor(form: Form, cost: number): Claim {
    let claim = this.claims.get(form);
    if (!claim) {
      claim = { form, cost: Infinity, expanded: false, waiting: [] };
      this.claims.set(form, claim);
      const inference =
        this.inferences.outright(form) ??
        (cost > 0 && this.isRoutine(form) ? { kind: 'tactic', text: 'omega', premises: [], cost } : undefined);
      if (inference) claim.proof = { inference, parts: [] };
    }
    if (!claim.proof && !claim.expanded && cost < claim.cost) {
      claim.cost = cost;
      this.queue.push([cost + SIZE_COST * form.size, claim]);
    }
    return claim;
  }

  private advance(attempt: Attempt): void {
    const { claim, inference, parts } = attempt;
    const { premises, kind, cost } = inference;
    if (claim.proof) return;
    // A rewritten claim is as true as the claim was.
    const doubtful = parts.length > 0 ? [] : premises.slice(0, kind === 'rewrite' ? -1 : undefined);
    if (premises.some((form) => form.size > this.limit || form === claim.form)) return;
    if (doubtful.some((form) => this.holds(form) === false)) return;
    for (const form of premises.slice(parts.length)) {
      const part = this.claimFor(form, claim.cost + cost);
      if (!part.proof) return void part.waiting.push(attempt);
      parts.push(part);
    }
    claim.proof = { inference, parts };
    for (const waiting of claim.waiting) this.advance(waiting);
  }
}
