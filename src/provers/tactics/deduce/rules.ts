import { isProposition, roleOf, type Local } from '../term/goal.js';
import { named, operator, sides, subterms, type Term } from '../term/term.js';
import type { Form, Pattern } from './forms.js';

export interface Binder {
  name: string;
  type: Pattern;
  role: 'value' | 'proof' | 'inferred';
  explicit: boolean;
}

/** A theorem, a hypothesis or a defining equation. */
export interface Rule {
  name: string;
  binders: Binder[];
  conclusion: Pattern;
  /** What each use costs, apart from its premises. */
  cost: number;
  /** It is a definition, which `rw` takes by its name alone. */
  unfolds?: boolean;
}

/** One way to use a rule on what `from` matches. */
export interface Use {
  rule: Rule;
  from: Pattern;
  /** What a rewrite puts in its place, or what one direction of an equivalence needs. */
  to?: Pattern;
  backwards?: boolean;
}

/** Lean takes `a > b` for `b < a` and `a ≠ b` for `¬a = b` wherever a proof is expected. */
export function standard(claim: Term): Term {
  const [left, right] = sides(claim, '>', '≥', '≠', '∉') ?? [];
  if (!left || !right) return claim;
  if (claim.head === '>' || claim.head === '≥') return operator(claim.head === '>' ? '<' : '≤', right, left);
  return operator('¬', operator(claim.head === '≠' ? '=' : '∈', left, right));
}

function patternOf(term: Term, binders: Binder[]): Pattern {
  const isName = term.form === 'name' || term.form === 'app';
  const slot = isName ? binders.findLastIndex(({ name }) => name === term.head) : -1;
  const visible = binders.map((binder) => (binder.name === term.bound?.name ? { ...binder, name: '' } : binder));
  const typeSlot = binders.findLastIndex(({ name }) => name === term.type);
  const args = term.args.map((arg) => patternOf(arg, visible));
  return { ...term, args, slot: slot < 0 ? undefined : slot, typeSlot: typeSlot < 0 ? undefined : typeSlot };
}

export function ruleOf(name: string, statement: Term, cost: number): Rule {
  const binders: Binder[] = [];
  let rest = statement;
  for (; rest.head === '∀' || sides(rest, '→'); rest = rest.args[1]!) {
    const type = rest.args[0]!;
    const { name: own = '', bracket = '(' } = rest.bound ?? {};
    const isType = roleOf(type) === 'type';
    const role = bracket === '[' || isType ? 'inferred' : !rest.bound || isProposition(type) ? 'proof' : 'value';
    binders.push({ name: own, type: patternOf(type, binders), role, explicit: bracket === '(' });
  }
  return { name, binders, conclusion: patternOf(rest, binders), cost };
}

/** Finds the uses that may match a form, by its head and those of its arguments. */
class Index {
  private readonly byHead = new Map<string, Use[]>();
  private readonly byShape = new Map<string, Use[]>();

  add(use: Use): void {
    const { head, slot } = use.from;
    // A pattern that is a variable would match everything.
    if (slot === undefined) this.byHead.set(head, [...(this.byHead.get(head) ?? []), use]);
  }

  for({ head, args }: Form): Use[] {
    const shape = args.reduce((key, arg) => `${key} ${arg.head}`, head);
    const fits = ({ from }: Use): boolean =>
      from.args.every((arg, at) => arg.slot !== undefined || arg.head === args[at]?.head);
    const uses = this.byShape.get(shape) ?? (this.byHead.get(head) ?? []).filter(fits);
    this.byShape.set(shape, uses);
    return uses;
  }
}

export class Rules {
  /** Those that close a goal outright. */
  readonly facts = new Index();
  readonly implications = new Index();
  readonly rewrites = new Index();

  constructor(rules: Rule[]) {
    for (const rule of rules) {
      const { conclusion, binders, unfolds } = rule;
      if (subterms(conclusion).some(({ form }) => form === 'raw') && binders.length > 0) continue;
      const conditional = binders.some(({ role }) => role === 'proof');
      if (!unfolds) (conditional ? this.implications : this.facts).add({ rule, from: standard(conclusion) });
      const [left, right] = sides(conclusion, '=', '↔') ?? [];
      if (!left || !right) continue;
      this.rewrites.add({ rule, from: left, to: right });
      if (!unfolds) this.rewrites.add({ rule, from: right, to: left, backwards: true });
      if (conclusion.head === '=') continue;
      this.implications.add({ rule, from: standard(left), to: right, backwards: true });
      this.implications.add({ rule, from: standard(right), to: left });
    }
  }
}

/** A hypothesis is used by its conclusion, or whole. A negation also gives `False`. */
export function hypothesisRules({ name, type }: Local): Rule[] {
  const halves = sides(type, '∧');
  if (halves)
    return halves.flatMap((half, at) => hypothesisRules({ name: `${name}.${at + 1}`, type: half, role: 'proof' }));
  const rule = ruleOf(name, type, 0.3);
  const [denied] = standard(type).head === '¬' ? standard(type).args : [];
  return [
    rule,
    ...(rule.binders.length > 0 ? [{ ...rule, binders: [], conclusion: type }] : []),
    ...(denied ? [ruleOf(name, operator('→', denied, named('False')), 0.3)] : []),
  ];
}
