import { atomsOf, monomialsUpTo, Polynomial, type Monomial } from './polynomial.js';

const MAX_MULTIPLES = 500;

/** A polynomial, and the multipliers of the generators that give it. */
interface Row {
  value: Polynomial;
  multipliers: Polynomial[];
}

/** Cancels leading terms for as long as the basis has a row for them. */
function reduce(start: Row, basis: Map<Monomial, Row>): Row {
  let row = start;
  for (let pivot; (pivot = basis.get(row.value.leading ?? '?'));) {
    const lead = row.value.leading!;
    const factor = row.value.at(lead).div(pivot.value.at(lead)).neg();
    const { multipliers } = pivot;
    row = {
      value: row.value.plus(pivot.value.scaled(factor)),
      multipliers: row.multipliers.map((own, at) => own.plus(multipliers[at]!.scaled(factor))),
    };
  }
  return row;
}

/**
 * Multipliers, one for each generator, whose products sum to `target` and have at most `degree`. Where there is a
 * choice, it leans on the earlier generators.
 */
export function combine(target: Polynomial, generators: Polynomial[], degree: number): Polynomial[] | undefined {
  const atoms = atomsOf([target, ...generators]);
  const zeros = generators.map(() => new Polynomial());
  const basis = new Map<Monomial, Row>();
  for (const [at, generator] of generators.entries()) {
    for (const monomial of monomialsUpTo(atoms, degree - generator.degree, MAX_MULTIPLES / generators.length)) {
      const multiplier = Polynomial.of(monomial);
      const row = reduce({ value: generator.times(multiplier), multipliers: zeros.with(at, multiplier) }, basis);
      if (row.value.leading !== undefined) basis.set(row.value.leading, row);
    }
  }
  const rest = reduce({ value: target, multipliers: zeros }, basis);
  return rest.value.leading === undefined ? rest.multipliers.map((multiplier) => multiplier.scaled(-1)) : undefined;
}
