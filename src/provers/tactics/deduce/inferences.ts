import { isProposition, propositions, type GoalState } from '../term/goal.js';
import { chain, sides, subterms } from '../term/term.js';
import { Forms, reachable, type Bindings, type Form, type Pattern } from './forms.js';
import { standard, type Rules, type Use } from './rules.js';

/** A claim follows from its premises, which are proved in order. */
export type Inference = { premises: Form[]; cost: number } & (
  | { kind: 'apply'; use: Use; bindings: Bindings; guessed: number[] }
  /** The last premise is the rewritten claim. `first` says that `rw` would choose this instance unaided. */
  | { kind: 'rewrite'; use: Use; bindings: Bindings; guessed: number[]; first: boolean }
  /** A term with a `_` for each premise. */
  | { kind: 'term'; text: string }
  | { kind: 'tactic'; text: string }
);

interface Instance {
  use: Use;
  bindings: Bindings;
  /** The variables that the match left open. */
  guessed: number[];
  conditions: Form[];
  to: Form | undefined;
  cost: number;
}

const COST = { premise: 0.4, guess: 1.4, vague: 0.8, backwards: 0.3 };
const MAX_GUESSES = 10;

const slotsIn = (pattern: Pattern): number[] => subterms(pattern).flatMap((part) => (part as Pattern).slot ?? []);

/** The steps that lead to a claim, in the context of one goal. */
export class Inferences {
  readonly forms = new Forms();
  private readonly assumed: Form[];
  private readonly rewritten = new Map<Form, Instance[]>();

  constructor(
    goal: GoalState,
    private readonly rules: Rules,
  ) {
    this.assumed = propositions(goal)
      .slice(1)
      .flatMap((claim) => chain(claim, '∧'))
      .map((claim) => this.forms.of(standard(claim)));
  }

  /** One that needs no premise. */
  outright(claim: Form): Inference | undefined {
    const [left, right] = sides(claim, '=', '↔') ?? [];
    if (left && left === right)
      return { kind: 'term', text: claim.head === '=' ? 'rfl' : 'Iff.rfl', premises: [], cost: 0 };
    const plain = this.plain(claim);
    for (const use of this.rules.facts.for(plain)) {
      const [found] = this.instances(use, plain, claim);
      if (found) return { ...found, kind: 'apply', premises: [] };
    }
    return undefined;
  }

  *of(claim: Form): Generator<Inference> {
    const [left, right] = claim.args as [Form, Form];
    if (sides(claim, '∧')) yield { kind: 'term', text: 'And.intro _ _', premises: [left, right], cost: 0 };
    if (sides(claim, '∨')) {
      yield { kind: 'term', text: 'Or.inl _', premises: [left], cost: 0.5 };
      yield { kind: 'term', text: 'Or.inr _', premises: [right], cost: 0.5 };
    }
    const plain = this.plain(claim);
    for (const use of this.rules.implications.for(plain)) {
      for (const found of this.instances(use, plain, claim))
        yield { ...found, kind: 'apply', premises: [...found.conditions, ...(found.to ? [found.to] : [])] };
    }
    const used = new Set<Use>();
    for (const part of reachable(claim)) {
      for (const found of part === claim ? [] : this.rewritesOf(part)) {
        const first = !used.has(found.use);
        used.add(found.use);
        if (found.use.rule.unfolds && !first) continue;
        const next = this.forms.replace(claim, part, found.to!);
        yield { ...found, kind: 'rewrite', first, premises: [...found.conditions, next] };
      }
    }
  }

  private plain(claim: Form): Form {
    const plain = standard(claim);
    return plain === claim ? claim : this.forms.of(plain);
  }

  private rewritesOf(part: Form): Instance[] {
    const found = this.rewritten.get(part) ?? this.rules.rewrites.for(part).flatMap((use) => this.instances(use, part));
    this.rewritten.set(part, found);
    return found;
  }

  /** Where the match leaves variables open, a hypothesis gives their values, or else a part of `around` gives one. */
  private instances(use: Use, form: Form, around?: Form): Instance[] {
    const { rule, from, to, backwards } = use;
    const matched: Bindings = [];
    if (!this.forms.match(from, form, matched)) return [];
    const needs = rule.binders.flatMap(({ role, type }, slot) => (role === 'proof' && !matched[slot] ? type : []));
    const open = rule.binders.flatMap(({ role }, slot) => (role === 'value' && !matched[slot] ? slot : []));
    const choices = open.length === 0 ? [{ bindings: matched, cost: 0 }] : [];
    for (const need of open.length > 0 ? needs : []) {
      for (const assumed of slotsIn(need).some((slot) => open.includes(slot)) ? this.assumed : []) {
        const bindings = [...matched];
        if (this.forms.match(standard(need), assumed, bindings)) choices.push({ bindings, cost: 0 });
      }
    }
    if (open.length === 1 && around && needs.length > 0) {
      const { type } = rule.binders[open[0]!]!;
      const parts = [...[around, ...this.assumed].reduce((all, each) => reachable(each, all), new Set<Form>())];
      const guesses = parts.filter((part) => part.form !== 'number' && !isProposition(part));
      for (const guess of guesses
        .filter((part) => part.type === (type.slot === undefined ? type.head : matched[type.slot]?.head))
        .slice(0, MAX_GUESSES))
        choices.push({ bindings: Object.assign([...matched], { [open[0]!]: guess }), cost: COST.guess });
    }
    const vague = around && from.args.every(({ slot }) => slot !== undefined) ? COST.vague : 0;
    const base = rule.cost + vague + COST.premise * needs.length + (backwards && !around ? COST.backwards : 0);
    return choices.flatMap(({ bindings, cost }) => {
      const conditions = needs.map((need) => this.forms.fill(need, bindings));
      const result = to && this.forms.fill(to, bindings);
      if (!conditions.every((condition) => condition !== undefined) || (to && !result) || result === form) return [];
      return { use, bindings, guessed: open, conditions, to: result, cost: base + cost };
    });
  }
}
