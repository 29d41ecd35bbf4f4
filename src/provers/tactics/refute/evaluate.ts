import type { LeanEnvironment } from '../environment/index.js';
import { withList } from '../methods/method.js';
import { messagesOf } from '../search/session.js';
import { hypotheses, type GoalState, type Local } from '../term/goal.js';
import { print } from '../term/print.js';
import { named, numeral, operator, replaceWords, rewrite, sides, type Term } from '../term/term.js';
import { samplesOf } from './samples.js';

const TRIALS = 400;
const SECONDS = 1.5;
const NARROW = 5;
const LARGE = ['9', '16', '25', '107'];
const EVALUATING = 'set_option synthInstance.maxSize 2000\nset_option linter.unusedVariables false\n';
const QUANTIFIER_RANGE = 14;
const MODULUS = 1_000_003;
/** For a variable that stands alone, many more numbers can be tried. */
const MANY_NATURALS = Array.from({ length: 130 }, (_, value) => String(value));

/** What is computed with, in place of a type variable or the real numbers. */
function standIn(locals: Local[], type: string): string | undefined {
  if (type === 'Real') return 'Rat';
  return locals.some(({ name, role }) => name === type && role === 'type') ? 'Nat' : undefined;
}

/** Small values for some variables, numbered by trial, which Lean and we can both work out. */
export class Trials {
  readonly count: number;
  private readonly exhaustive: boolean;

  private constructor(
    private readonly locals: Local[],
    private readonly pools: Map<string, string[]>,
    most: number,
    /** Any stretch of the trials is to be a fair sample, and it does not matter which comes first. */
    private readonly shuffled = false,
  ) {
    const all = [...pools.values()].reduce((product, pool) => product * pool.length, 1);
    this.exhaustive = all <= most;
    this.count = Math.min(all, most);
  }

  /** Nothing if some variable's type has no samples. Booleans stand in for propositions. */
  static async over(
    environment: LeanEnvironment,
    locals: Local[],
    most = TRIALS,
    narrow = false,
  ): Promise<Trials | undefined> {
    const pools = new Map<string, string[]>();
    const data = locals.filter(({ role, value }) => role === 'data' && !value);
    // A recursion that divides shows its nature only on larger numbers, and is quick on them.
    const divides =
      data.every(({ type }) => type.form === 'name') && environment.definitions.some(({ text }) => / \/ \d/.test(text));
    const concrete = (type: Term): Term =>
      type.head === 'Prop'
        ? named('Bool')
        : rewrite(type, ({ head }) => (standIn(locals, head) ? named(standIn(locals, head)!) : undefined));
    for (const { name, type } of data) {
      const lone = data.length === 1 && type.head === 'Nat' && !narrow;
      const pool = lone ? MANY_NATURALS : await samplesOf(environment, concrete(type));
      if (pool.length === 0) return undefined;
      // Beside lists, a few small numbers make it likely that one is in the other.
      const isNumber = type.form === 'name' && pool[0] === '0' && !lone;
      const few = narrow && isNumber && data.length > 1 ? pool.slice(0, NARROW) : pool;
      pools.set(name, isNumber && divides && ['Nat', 'Int'].includes(type.head) ? [...few, ...LARGE] : few);
    }
    return new Trials(locals, pools, most, narrow);
  }

  /** The text with its type variables and propositions made concrete. */
  concrete(text: string): string {
    return replaceWords(text, (word) => {
      const isProposition = this.locals.some(({ name, type }) => name === word && type.head === 'Prop');
      return isProposition ? `(${word} = true)` : standIn(this.locals, word);
    });
  }

  /** A Lean term that gives `body` for each trial to a list function such as `map`. */
  each(method: string, body: string): string {
    const lets = this.locals.flatMap(({ name, type, value, role }) => {
      const pool = this.pools.get(name);
      const declared = `let ${name} : ${this.typeOf(print(type))} :=`;
      if (!pool) return value && role === 'data' ? `${declared} ${this.concrete(print(value))};` : [];
      const [factor, divisor] = this.mixing(name);
      const seed = this.exhaustive ? `trial * ${factor} % ${this.count}` : `trial * trial * ${factor} % ${MODULUS}`;
      const index = `${seed} / ${divisor} % ${pool.length}`;
      return `${declared} ${pool === MANY_NATURALS ? index : `List.getD [${pool.join(', ')}] (${index}) (${pool[0]})`};`;
    });
    return `(List.range ${this.count}).${method} fun (trial : Nat) => ${[...lets, body].join(' ')}`;
  }

  valuesAt(trial: number): Map<string, string> {
    const entries = [...this.pools].map(([name, pool]): [string, string] => {
      const [factor, divisor] = this.mixing(name);
      const seed = this.exhaustive ? (trial * factor) % this.count : (trial * trial * factor) % MODULUS;
      const value = pool[Math.floor(seed / divisor) % pool.length]!;
      const isProposition = this.locals.some((local) => local.name === name && local.type.head === 'Prop');
      return [name, isProposition ? (value === 'true' ? 'True' : 'False') : value];
    });
    return new Map(entries);
  }

  private typeOf(type: string): string {
    return type === 'Prop' ? 'Bool' : this.concrete(type);
  }

  private mixing(name: string): [factor: number, divisor: number] {
    const at = [...this.pools.keys()].indexOf(name);
    const before = [...this.pools.values()].slice(0, at).reduce((product, pool) => product * pool.length, 1);
    return this.exhaustive ? [this.shuffled ? MODULUS : 1, before] : [((at + 3) * 104_729 * (at + 7)) % MODULUS, 7];
  }
}

export type Tested =
  | { kind: 'found'; values: Map<string, string> }
  | { kind: 'none' }
  /** The goal cannot be evaluated. */
  | { kind: 'unknown'; trials: Trials | undefined };

/** Makes a proposition decidable by letting its quantifiers over numbers stop short. That may change its truth. */
export function bounded(term: Term): Term {
  return rewrite(term, (part) => {
    const [type, body] = part.args;
    if (!part.bound || part.head === 'fun' || type!.head !== 'Nat') return undefined;
    const guard = operator('<', named(part.bound.name), numeral(QUANTIFIER_RANGE));
    const hasGuard = sides(body!, '→', '∧')?.some(
      (side, at) => at === 0 && sides(side, '<', '≤')?.[0].head === part.bound!.name,
    );
    return {
      ...part,
      args: [type!, hasGuard ? bounded(body!) : operator(part.head === '∀' ? '→' : '∧', guard, bounded(body!))],
    };
  });
}

/** A proposition as a Boolean term. `unfolded` are the definitions that may hide its decision procedure. */
export function decision(proposition: string, unfolded: string[]): string {
  const unfold = unfolded.length > 0 ? ` | (${withList('simp only', unfolded)}; infer_instance)` : '';
  return unfold ? `@decide (${proposition}) (by first | infer_instance${unfold})` : `decide (${proposition})`;
}

/** What `#eval` prints. The project's types are given decidable equality if the term needs it. */
export async function evaluate({ session, definitions }: LeanEnvironment, term: string, above = ''): Promise<string> {
  const text = `${EVALUATING}${above}#eval ${term}\n`;
  let messages = await session.ask(text, SECONDS);
  const types = definitions.filter(({ kind }) => kind !== 'def').toReversed();
  if (types.length > 0 && messagesOf(messages, 'error').some((error) => error.includes('Decidable'))) {
    const derived = types.map(({ name }) => `deriving instance DecidableEq for ${name}\n`);
    messages = await session.ask(derived.join('') + text, SECONDS);
  }
  return messagesOf(messages, 'information').join('\n');
}

/** Evaluates a goal on small values. This proves nothing, and only steers the search. */
export async function findCounterexample(environment: LeanEnvironment, goal: GoalState): Promise<Tested> {
  const trials = await environment.session.reportingBugs(() => Trials.over(environment, goal.locals));
  if (!trials) return { kind: 'unknown', trials };
  const predicates = (await environment.functionsOf(goal)).filter(
    ({ result, recursive }) => result.head === 'Prop' && !recursive,
  );
  const binders = hypotheses(goal).map(({ name, type }) => `∀ (${name} : ${print(bounded(type))}), `);
  const claim = trials.concrete(binders.join('') + print(bounded(goal.target)));
  const test = decision(
    claim,
    predicates.map(({ name }) => name),
  );
  const answer = /(?:^|\n)(?:some (\d+)|none)$/.exec(await evaluate(environment, trials.each('find?', `!${test}`)));
  if (!answer) return { kind: 'unknown', trials };
  return answer[1] ? { kind: 'found', values: trials.valuesAt(Number(answer[1])) } : { kind: 'none' };
}
