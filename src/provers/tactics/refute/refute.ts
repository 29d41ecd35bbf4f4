import { refutationText } from '../../../core/leanText/negation.js';
import type { Refutation } from '../../../core/goal/proof.js';
import type { Gate } from '../../../lean/gate.js';
import type { LeanEnvironment } from '../environment/index.js';
import { hintsFor } from '../methods/hints.js';
import { withList } from '../methods/method.js';
import { messagesOf, type SearchSession } from '../search/session.js';
import { repliesIn, SHOW_GOALS } from '../environment/requests.js';
import { introduce, type GoalState } from '../term/goal.js';
import { findCounterexample } from './evaluate.js';
import { bracket } from './samples.js';

const REFUTABLE = ['theorem', 'lemma', 'example'];
const SECONDS = { evaluated: 3, guessed: 0.15 };

function tailFor(session: SearchSession, script: string): string {
  return refutationText(session.piece, { helpers: [], fills: [script] }).slice(session.offset);
}

/** The whole statement, with its variables and hypotheses as locals in the order that it takes them. */
async function statementGoal(session: SearchSession): Promise<GoalState | undefined> {
  const [reply] = repliesIn(await session.ask(tailFor(session, `${SHOW_GOALS}\nsorry`), 10));
  const [negation] = session.goalsIn(reply);
  const [statement] = negation?.target.args ?? [];
  if (!negation || !statement) return undefined;
  return introduce({ ...negation, locals: [], target: statement });
}

async function scriptFor(environment: LeanEnvironment, goal: GoalState, values: Map<string, string>): Promise<string> {
  const { simp, grind, looping } = await hintsFor(environment, goal);
  const closers = [
    'decide +kernel',
    'decide',
    'omega',
    withList('norm_num', simp),
    `(${withList('simp', [...simp, ...looping])} <;> decide +kernel)`,
    withList('grind', [...grind, ...looping]),
  ];
  const runnable: string[] = [];
  for (const closer of closers) if (await environment.canRun(closer)) runnable.push(closer);
  const proof = `(by first | ${runnable.join(' | ')})`;
  const given = goal.locals.map(({ name, role }) =>
    role === 'data' ? bracket(values.get(name)!) : { type: 'Nat', instance: 'inferInstance', proof }[role],
  );
  return `intro statement\nexact absurd (${['@statement', ...given].join(' ')}) ${proof}`;
}

/** Looks briefly for small values that make the statement false, and has the gate judge the proof from them. */
export async function refute(
  session: SearchSession,
  environment: LeanEnvironment,
  gate: Gate,
  signal: AbortSignal,
): Promise<Refutation | undefined> {
  const goal = REFUTABLE.includes(session.piece.target.kind) ? await statementGoal(session) : undefined;
  if (!goal) return undefined;
  const tested = await findCounterexample(environment, goal);
  if (tested.kind === 'none') return undefined;
  // What cannot be evaluated may still fail at its very smallest values.
  const values = tested.kind === 'found' ? tested.values : tested.trials?.valuesAt(0);
  if (!values) return undefined;
  const script = await scriptFor(environment, goal, values);
  const result = await session.check(
    tailFor(session, script),
    tested.kind === 'found' ? SECONDS.evaluated : SECONDS.guessed,
  );
  if (result.kind !== 'done' || messagesOf(result.diagnostics, 'error').length > 0) return undefined;
  const shown = goal.locals.flatMap(({ name, role }) =>
    role === 'type' ? `${name} = Nat` : values.has(name) ? `${name} = ${values.get(name)}` : [],
  );
  const refutation = { proof: { helpers: [], fills: [script] }, values: shown.join(', ') };
  return (await gate.refutation(session.piece, refutation, signal)).kind === 'accepted' ? refutation : undefined;
}
