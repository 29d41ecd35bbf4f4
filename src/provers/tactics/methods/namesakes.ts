import { lastPart } from '../../../core/leanText/names.js';
import { variables } from '../term/goal.js';
import { simpFor } from './hints.js';
import { onlyAfter, withList, type Method, type ProofStep } from './method.js';

const MAX_NAMESAKES = 2;
/** The type that each is built on, whose theorems its own often mirror. */
const BUILT_ON: Record<string, string> = { Array: 'List', Vector: 'Array', Int: 'Nat', Fin: 'Nat', BitVec: 'Nat' };

/** A theorem often follows from the one of the same name about a simpler type. */
export const namesakes: Method = {
  cost: 1.1,
  async propose({ goal, history, environment }) {
    const { name } = environment.session.piece.target;
    if (environment.isAboutPrograms || !name.includes('.') || !onlyAfter(history, 'intro')) return [];
    const wrapped = variables(goal).filter(({ type }) => Object.hasOwn(BUILT_ON, type.head));
    const types = [name.split('.')[0]!, ...wrapped.map(({ type }) => type.head)];
    const spaces = new Set(types.flatMap((type) => (Object.hasOwn(BUILT_ON, type) ? BUILT_ON[type]! : [])));
    const found = (await environment.premises.existing([...spaces], [`.${lastPart(name)}`])).slice(0, MAX_NAMESAKES);
    if (found.length === 0) return [];
    const definitions = (await environment.libraryFunctionsOf(goal)).flatMap((one) => (one.recursive ? [] : one.name));
    const unwrapping = wrapped.flatMap(({ name: local, type }) =>
      type.head === 'Array'
        ? `obtain ⟨${local}⟩ := ${local}\n`
        : type.head === 'Vector'
          ? `obtain ⟨${local}, ${local === wrapped[0]!.name ? 'rfl' : '_'}⟩ := ${local}\n`
          : [],
    );
    const closers = [
      withList(simpFor(goal), [...found, ...environment.erasures]),
      ...found.map((namesake) => `simp at * <;> apply ${namesake} <;> simp_all`),
      withList(simpFor(goal), [...found, ...definitions, ...environment.erasures]),
    ];
    return [...new Set(closers)].map((closer, at): ProofStep => ({
      tactic: unwrapping.join('') + closer,
      kind: 'closer',
      cost: 1.1 + 0.1 * at,
    }));
  },
};
