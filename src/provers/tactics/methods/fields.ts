import { isDense, numberType } from '../algebra/types.js';
import { fresh, hasPart, headed, hypotheses, partsOf, takenIn, type GoalState } from '../term/goal.js';
import { argument, print } from '../term/print.js';
import { distinct, namesIn, numeral, operator, same, sides, subterms, valueOf, type Term } from '../term/term.js';
import { closer, move, times, withList, type Method, type ProofStep } from './method.js';
import { location } from './unfold.js';

const MAX_DENOMINATORS = 4;
const MAX_SPLITS = 3;

/** Whether `field_simp` sees it for itself, by `positivity` or a hypothesis. */
function isPlainlyNonzero(goal: GoalState, term: Term): boolean {
  const isGiven = (...claims: Term[]): boolean =>
    hypotheses(goal).some(({ type }) => claims.some((claim) => same(claim, type)));
  const isPositive = (part: Term): boolean =>
    (valueOf(part) ?? 0n) > 0n ||
    isGiven(operator('<', numeral(0), part), operator('>', part, numeral(0))) ||
    (sides(part, '+', '*', '/')?.every(isPositive) ?? (part.head === '^' && isPositive(part.args[0]!)));
  return (
    isPositive(term) ||
    isGiven(operator('≠', term, numeral(0))) ||
    (sides(term, '*')?.every((part) => isPlainlyNonzero(goal, part)) ?? false)
  );
}

/** Clears the denominators that are not constants, after showing that they are positive or at least not zero. */
export const denominators: Method = {
  cost: 0.9,
  async propose({ goal, history, environment }) {
    const denominatorOf = (term: Term): Term[] => {
      const divisor = term.head === '□⁻¹' ? term.args[0] : sides(term, '/')?.[1];
      return divisor && namesIn(divisor).length > 0 && isDense(numberType(term, goal) ?? 'Nat') ? [divisor] : [];
    };
    const found = distinct(partsOf(goal, () => true).flatMap(denominatorOf)).slice(0, MAX_DENOMINATORS);
    if (found.length === 0 || times(history, 'normalise') > 2 || !(await environment.canRun('field_simp'))) return [];
    const clear = `field_simp${location(goal, (term) => subterms(term).flatMap(denominatorOf).length > 0)}`;
    const doubtful = found.filter((each) => !isPlainlyNonzero(goal, each));
    const given = (claim: (divisor: Term) => Term, proof: string): string => {
      const taken = takenIn(goal);
      const lines = doubtful.map((each) => `have ${fresh(taken, 'hd')} : ${print(claim(each))} := by ${proof}`);
      return [...lines, clear].join('\n');
    };
    const nonzero = given((divisor) => operator('≠', divisor, numeral(0)), 'grind');
    const positive = given((divisor) => operator('<', numeral(0), divisor), 'nlinarith');
    const tactics =
      doubtful.length === 0
        ? [clear]
        : sides(goal.target, '=')
          ? [nonzero, positive, clear]
          : [positive, nonzero, clear];
    return tactics.map((tactic, at) => ({ ...move(tactic, 'normalise', 0.9 + 0.9 * at, 0.1 + 0.5 * at), seconds: 1 }));
  },
};

const BOUNDS: Record<string, string[]> = {
  abs: ['abs_le', 'abs_lt', 'le_abs', 'lt_abs'],
  'Min.min': ['le_min_iff', 'lt_min_iff', 'min_le_iff', 'min_lt_iff'],
  'Max.max': ['max_le_iff', 'max_lt_iff', 'le_max_iff', 'lt_max_iff'],
};
const CASES: Record<string, string> = { abs: 'abs_cases', 'Min.min': 'min_cases', 'Max.max': 'max_cases' };

/** Takes `|x|`, `min` and `max` apart, by their bounds or by cases. */
export const absoluteValues: Method = {
  cost: 0.7,
  async propose({ goal, history, environment }) {
    const heads = Object.keys(BOUNDS).filter((head) => hasPart(goal, headed(head)));
    if (heads.length === 0 || !(await environment.canRun('linarith'))) return [];
    const parts = partsOf(goal, (part) => heads.includes(part.head) && Boolean(numberType(part, goal)));
    const taken = takenIn(goal);
    const splits = parts.slice(0, MAX_SPLITS).map(({ head, args }) => {
      const pattern = `⟨${fresh(taken, 'he')}, ${fresh(taken, 'h')}⟩`;
      return `rcases ${CASES[head]} ${args.map(argument).join(' ')} with ${pattern} | ${pattern}`;
    });
    const steps: ProofStep[] = [
      move(
        `${withList(
          'simp only',
          heads.flatMap((head) => BOUNDS[head]!),
        )} at *`,
        'rewrite',
        1.4,
        0.4,
      ),
    ];
    if (parts.some(({ head, args }) => head === 'abs' && sides(args[0]!, '*', '/')))
      steps.push(move('simp only [abs_mul, abs_div] at *', 'rewrite', 0.7, 0));
    if (heads.includes('abs')) steps.push(closer('grind [abs]', 1.2));
    if (splits.length === 0 || times(history, 'disjunction') > 1) return steps;
    const all = splits.join(' <;>\n  ');
    return [...steps, closer(`${all} <;> linarith`, 1.1, 1), closer(`${all} <;> nlinarith`, 2.4, 2)];
  },
};
