import { monomialsUpTo, multiply, Polynomial, type Monomial } from './polynomial.js';
import { tuples } from './types.js';

const MAX_ROOTS = 12;

/** Completes the square in one monomial after another, which is exact for a quadratic form. */
function completed(start: Polynomial, roots: Monomial[]): Polynomial[] {
  let rest = start;
  return roots.flatMap((root, at) => {
    const weight = rest.at(multiply(root, root));
    if (weight.n === 0n) return [];
    const others = roots
      .slice(at + 1)
      .map((other) => Polynomial.of(other, rest.at(multiply(root, other)).div(weight).div(2)));
    const base = others.reduce((sum, other) => sum.plus(other), Polynomial.of(root));
    rest = rest.minus(base.times(base).scaled(weight));
    return base.scaled(base.denominator);
  });
}

/** Polynomials whose squares may bound the given ones. `rich` adds those with more terms and other coefficients. */
export function squareBases(polynomials: Polynomial[], atoms: string[], degree: number, rich: boolean): Polynomial[] {
  const seen = new Set(polynomials.flatMap(({ terms }) => [...terms.keys()]));
  const all = monomialsUpTo(atoms, Math.floor(degree / 2), 200);
  const roots = all
    .filter((root) => root.length <= 1 || seen.has(multiply(root, root)) || (rich && all.length <= MAX_ROOTS))
    .slice(0, 2 * MAX_ROOTS)
    .toReversed();
  const ratios = rich ? [1, -1, 2, -2, 3, -3] : [1, -1];
  const bases = roots.filter(Boolean).map((root) => Polynomial.of(root));
  for (const [at, a] of roots.entries()) {
    for (const b of roots.slice(at + 1)) {
      for (const ratio of ratios) {
        bases.push(Polynomial.of(a).plus(Polynomial.of(b, ratio)));
        if (Math.abs(ratio) > 1) bases.push(Polynomial.of(a, Math.abs(ratio)).plus(Polynomial.of(b, Math.sign(ratio))));
      }
    }
  }
  if (rich && roots.length <= 6) {
    for (const weights of tuples(roots.map(() => [0, 1, -1]))) {
      if (weights.filter(Boolean).length < 3 || weights.find(Boolean) !== 1) continue;
      bases.push(weights.reduce((sum, weight, at) => sum.plus(Polynomial.of(roots[at]!, weight)), new Polynomial()));
    }
  }
  bases.push(
    ...polynomials.filter((polynomial) => polynomial.degree > 1).flatMap((polynomial) => completed(polynomial, roots)),
  );
  return [...new Map(bases.filter((base) => base.degree > 0).map((base) => [base.key, base])).values()];
}
