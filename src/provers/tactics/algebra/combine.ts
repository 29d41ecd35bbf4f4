import type Fraction from 'fraction.js';
import { atomsOf, monomialsUpTo, Polynomial, type Monomial } from './polynomial.js';
import { range } from './types.js';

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

/** The multiples of the generators up to a degree, in echelon form. */
function basisOf(generators: Polynomial[], atoms: string[], degree: number, zeros: Polynomial[]): Map<Monomial, Row> {
  const basis = new Map<Monomial, Row>();
  for (const [at, generator] of generators.entries()) {
    for (const monomial of monomialsUpTo(atoms, degree - generator.degree, MAX_MULTIPLES / generators.length)) {
      const multiplier = Polynomial.of(monomial);
      const row = reduce({ value: generator.times(multiplier), multipliers: zeros.with(at, multiplier) }, basis);
      if (row.value.leading !== undefined) basis.set(row.value.leading, row);
    }
  }
  return basis;
}

/**
 * Multipliers, one for each generator, whose products sum to `target` and have at most `degree`. Where there is a
 * choice, it leans on the earlier generators.
 */
export function combine(target: Polynomial, generators: Polynomial[], degree: number): Polynomial[] | undefined {
  const zeros = generators.map(() => new Polynomial());
  const rest = reduce(
    { value: target, multipliers: zeros },
    basisOf(generators, atomsOf([target, ...generators]), degree, zeros),
  );
  return rest.value.leading === undefined ? rest.multipliers.map((multiplier) => multiplier.scaled(-1)) : undefined;
}

/** The least polynomial in one atom that is zero where all the equations are, as coefficients from the highest down. */
export function eliminant(atom: Monomial, equations: Polynomial[], most: number): Fraction[] | undefined {
  const degree = Math.min(most, Math.max(...equations.map((equation) => equation.degree)) + 1);
  // One more multiplier than there are equations keeps track of the atom's powers.
  const zeros = [...equations, atom].map(() => new Polynomial());
  const basis = basisOf(equations, atomsOf(equations), degree, zeros);
  for (let power = 0; power <= degree; power++) {
    const value = Polynomial.of(atom.repeat(power));
    const row = reduce({ value, multipliers: zeros.with(-1, value) }, basis);
    if (row.value.leading === undefined)
      return range(power + 1).map((at) => row.multipliers.at(-1)!.at(atom.repeat(power - at)));
    basis.set(row.value.leading, row);
  }
  return undefined;
}
