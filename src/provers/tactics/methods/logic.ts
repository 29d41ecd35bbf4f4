import { constantsOf, fresh, hypotheses, introduce, takenIn, variables } from '../term/goal.js';
import { chain, mentions, namesIn, same, sides, type Term } from '../term/term.js';
import { move, times, withList, type Method, type ProofStep } from './method.js';

/** The `obtain` pattern that takes a hypothesis apart. */
function pattern(type: Term, taken: Set<string>, base: string): string[] {
  if (type.head === '∃')
    return [fresh(taken, type.bound!.name.replace(/^_.*/, 'h')), ...pattern(type.args[1]!, taken, base)];
  const [left, right] = sides(type, '∧') ?? [];
  if (!left || !right) return [fresh(taken, base)];
  const first = pattern(left, taken, base);
  return [first.length > 1 ? `⟨${first.join(', ')}⟩` : first[0]!, ...pattern(right, taken, base)];
}

/** Introduces what the target takes, takes hypotheses apart, and proves the parts of a target one by one. */
export const logic: Method = {
  cost: -0.1,
  propose({ goal, history, environment }): ProofStep[] {
    const { target } = goal;
    const taken = takenIn(goal);
    const added = introduce(goal).locals.slice(goal.locals.length);
    if (added.length > 0) {
      const names = added.map(({ name, role }) => (role === 'instance' ? '_' : name));
      const tactic = `intro ${names.join(' ')}`;
      // A loop's invariant is made from the whole claim.
      const loops = namesIn(target).some((name) => /\.foldl$/.test(name) || environment.isOwn(name));
      if (
        loops &&
        environment.isAboutPrograms &&
        history.length > 0 &&
        times(history, 'rewrite', 'obtain', 'split') === history.length
      )
        return [{ tactic, kind: 'move', tags: ['intro'], cost: 1.1, childCost: 0 }];
      // The first goal is often closed as it stands, and a later one seldom.
      const cost = history.length > 0 && !hypotheses(goal).some(({ type }) => same(type, target)) ? -0.1 : 0.2;
      return [{ tactic, kind: 'safe', tags: ['intro'], cost, childCost: 0 }];
    }
    if (target.head === 'let')
      return [{ tactic: 'dsimp only', kind: 'safe', tags: ['rewrite'], cost: 0.2, childCost: 0 }];
    const compound = hypotheses(goal).filter(({ type }) => type.head === '∃' || type.head === '∧');
    const steps: ProofStep[] = [];
    if (compound.length > 0) {
      const lines = compound.map(({ name, type }) => `obtain ⟨${pattern(type, taken, 'h').join(', ')}⟩ := ${name}`);
      const cost = times(history, 'hypothesis') > 0 ? 0.85 : 0.25;
      steps.push({ tactic: lines.join('\n'), kind: 'safe', tags: ['obtain'], cost, childCost: 0 });
    }
    const definitions = hypotheses(goal).filter(({ type }) => {
      const isDefined = (side: Term, other: Term): boolean =>
        side.form === 'name' && variables(goal).some(({ name }) => name === side.head) && !mentions(other, side.head);
      const [left, right] = sides(type, '=') ?? [];
      return left && right && (isDefined(left, right) || isDefined(right, left));
    });
    if (definitions.length > 0) {
      // A call whose argument is no longer a variable is harder to induct on.
      const calls = constantsOf(goal).some((name) => environment.isOwn(name));
      const helps =
        !calls ||
        definitions.some(({ type }) => type.args.some(({ head }) => head.endsWith('.length') || head === '::'));
      steps.push({
        tactic: 'subst_vars',
        kind: helps ? 'safe' : 'move',
        tags: ['subst'],
        cost: helps ? 1 : 3,
        childCost: helps ? 0 : 2,
      });
    }
    const parts = chain(target, '∧');
    if (parts.length > 1 || target.head === '↔') {
      const holes = (term: Term): string => {
        const [left, right] = sides(term, '∧') ?? [];
        return left && right ? `${left.head === '∧' ? `⟨${holes(left)}⟩` : '?_'}, ${holes(right)}` : '?_';
      };
      // Parts that speak of the same program often have to be proved together.
      const recurses = parts.every((part) => namesIn(part).some((name) => environment.isOwn(name)));
      const tactic = parts.length > 2 ? `refine ⟨${holes(target)}⟩` : 'constructor';
      steps.push({
        tactic,
        kind: 'move',
        tags: ['constructor'],
        cost: 1.1,
        childCost: target.head === '↔' ? 1.5 : recurses ? 1.2 : 0.2,
      });
    }
    if (target.head === '↔') {
      const tactic = withList('constructor <;> intros <;> simp_all', environment.erasures);
      steps.push({ tactic, kind: 'closer', cost: 1.35 });
    }
    if (goal.unfoldsTo === '∀' && !['¬', '≠', '∉'].includes(target.head)) {
      // As in `s ⊆ t`, whose variable is strict-implicit.
      steps.push(move(`intro ${fresh(taken, 'x')}`, 'intro', 1.25, 0.2));
    }
    if (goal.unfoldsTo === 'And' && target.head !== '∧') steps.push(move('constructor', 'constructor', 1.5, 0.4));
    const veiled = hypotheses(goal).filter(
      ({ type, unfoldsTo }) => ['Exists', 'And'].includes(unfoldsTo ?? '') && !['∃', '∧'].includes(type.head),
    );
    if (veiled.length > 0) {
      const lines = veiled.map(
        ({ name, unfoldsTo }) =>
          `obtain ⟨${fresh(taken, unfoldsTo === 'And' ? 'h' : 'k')}, ${fresh(taken, 'h')}⟩ := ${name}`,
      );
      const isArithmetic = veiled.every(({ type }) => type.head === '∣');
      steps.push(move(lines.join('\n'), 'obtain', isArithmetic ? 2.2 : 1.3, isArithmetic ? 1.2 : 0.3));
    }
    if (['¬', '≠', '∉'].includes(target.head)) {
      steps.push({
        tactic: `intro ${fresh(taken, 'h')}`,
        kind: 'move',
        tags: ['intro'],
        cost: environment.isAboutPrograms ? 2 : 1.1,
        childCost: environment.isAboutPrograms ? 1 : 0.3,
      });
    }
    if (environment.predicatesOf(goal).includes(target.head))
      steps.push({ tactic: 'constructor', kind: 'move', tags: ['constructor'], cost: 1.4, childCost: 0.6 });
    if (target.head === '∨') {
      steps.push(
        ...['left', 'right'].map((tactic): ProofStep => ({
          tactic,
          kind: 'move',
          tags: ['constructor'],
          cost: 5,
          risky: true,
        })),
      );
    }
    for (const { name, type, unfoldsTo } of hypotheses(goal)) {
      if (type.head !== '∨' && unfoldsTo !== 'Or') continue;
      const isAboutRules = namesIn(type).some((constant) => environment.ownKind(constant) === 'predicate');
      const cases = type.head === '∨' ? chain(type, '∨').map(() => name) : [name, name];
      steps.push({
        tactic: `rcases ${name} with ${cases.join(' | ')}`,
        kind: 'move',
        tags: ['disjunction'],
        cost: isAboutRules ? 0.82 : !environment.isAboutPrograms ? 1.2 : history.length > 1 ? 1.5 : 2.2,
        childCost: isAboutRules ? 0 : environment.isAboutPrograms ? 0.6 : 0.3,
      });
    }
    return steps;
  },
};
