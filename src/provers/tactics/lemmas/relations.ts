import { tuples } from '../algebra/types.js';
import { numeral, operator, SLOT, type Term } from '../term/term.js';
import type { Feature, Table } from './table.js';

const MAX_TERMS = 7;
const MAX_LITERALS = 3;

/** A truth counts as 1 or 0. */
function asNumber({ kind, term }: Feature): Term {
  return kind === 'number'
    ? term
    : { form: 'template', head: `if ${SLOT} then ${SLOT} else ${SLOT}`, args: [term, numeral(1), numeral(0)] };
}

const sum = (terms: Term[]): Term => (terms.length === 0 ? numeral(0) : terms.reduce((a, b) => operator('+', a, b)));

/** The simplest equation between a number and a signed sum of others, or else the tightest bound above it. */
export function linearRelation(table: Table, subject: Feature, all: Feature[], bounds = true): Term | undefined {
  const others = all.filter((feature) => table.varies(feature)).slice(0, MAX_TERMS);
  const [values, columns] = [table.column(subject), others.map((feature) => table.column(feature))];
  let best: { score: number; claim: Term } | undefined;
  for (const weights of tuples(others.map(() => [0, 1, -1]))) {
    const size = weights.filter(Boolean).length;
    if (size > MAX_LITERALS) continue;
    const gaps = values.map((value, row) =>
      weights.reduce((gap, weight, at) => gap - weight * columns[at]![row]!, value),
    );
    const constant = Math.max(...gaps);
    const slack = gaps.reduce((total, gap) => total + constant - gap, 0);
    const plain = weights.every((weight, at) => weight === 0 || (weight === 1 && others[at]!.kind === 'number'));
    if (Math.abs(constant) > 2 || (slack > 0 && !(bounds && plain && Math.abs(constant) < 2))) continue;
    const score = slack > 0 ? 10 + size + slack / (gaps.length * 10) + Math.abs(constant) : size;
    if (best && best.score <= score) continue;
    const side = (sign: number): Term[] => [
      ...others.filter((_, at) => weights[at] === sign).map(asNumber),
      ...(constant * sign > 0 ? [numeral(Math.abs(constant))] : []),
    ];
    best = { score, claim: operator(slack > 0 ? '≤' : '=', sum([subject.term, ...side(-1)]), sum(side(1))) };
  }
  return best?.claim;
}

interface Literal {
  term: Term;
  values: boolean[];
}

function* choices<T>(items: T[], count: number): Generator<T[]> {
  if (count === 0) yield [];
  else
    for (const [at, item] of items.entries())
      for (const rest of choices(items.slice(at + 1), count - 1)) yield [item, ...rest];
}

/**
 * An equivalence between a truth and a conjunction or disjunction of others, or else an implication each way. Unless
 * it is to be `exact`, only what implies the truth is looked for, which is easier to prove.
 */
export function logicalRelations(table: Table, subject: Feature, others: Feature[], exact: boolean): Term[] {
  const wanted = table.column(subject).map(Boolean);
  if (!table.varies(subject)) return wanted[0] ? [subject.term] : [];
  const literals = others
    .filter((feature) => table.varies(feature))
    .slice(0, MAX_TERMS)
    .map((feature): Literal => ({ term: feature.term, values: table.column(feature).map(Boolean) }));
  literals.push(
    ...literals.map(({ term, values }) => ({ term: operator('¬', term), values: values.map((value) => !value) })),
  );
  const join = (head: string, terms: Term[]): Term => terms.reduceRight((rest, term) => operator(head, term, rest));
  let necessary: Term | undefined;
  let sufficient: { claim: Term; covered: number } | undefined;
  for (let count = 1; count <= MAX_LITERALS; count++) {
    for (const chosen of choices(literals, count)) {
      const terms = chosen.map(({ term }) => term);
      const any = wanted.map((_, row) => chosen.some(({ values }) => values[row]));
      const all = wanted.map((_, row) => chosen.every(({ values }) => values[row]));
      for (const [head, column] of [
        ['∨', any],
        ['∧', all],
      ] as const) {
        if (!column.every((value, row) => value === wanted[row])) continue;
        if (exact || (head === '∨' && count > 1)) return [operator('↔', subject.term, join(head, terms))];
        return [join('→', [...terms, subject.term])];
      }
      if (count > 2) continue;
      if (exact && any.includes(false) && wanted.every((value, row) => !value || any[row]))
        necessary ??= operator('→', subject.term, join('∨', terms));
      const covered = all.filter(Boolean).length;
      // A condition that few trials meet implies anything by chance.
      if (
        covered > Math.max(sufficient?.covered ?? 0, wanted.filter(Boolean).length / 2) &&
        all.every((value, row) => !value || wanted[row])
      ) {
        sufficient = { claim: join('→', [...terms, subject.term]), covered };
      }
    }
  }
  return [necessary, sufficient?.claim].filter((claim) => claim !== undefined);
}
