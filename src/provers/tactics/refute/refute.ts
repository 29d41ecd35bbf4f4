import { refutationText } from '../../../core/leanText/negation.js';
import type { Refutation } from '../../../core/goal/proof.js';
import type { Gate } from '../../../lean/gate.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { hintsFor } from '../methods/hints.js';
import { withList } from '../methods/method.js';
import { said, type Lab } from '../search/lab.js';
import { SHOW_GOALS } from '../search/site.js';
import { introduce, readGoals, type Goal } from '../term/goal.js';
import { findCounterexample } from './evaluate.js';
import { bracket } from './samples.js';

const REFUTABLE = ['theorem', 'lemma', 'example'];
const SECONDS = { evaluated: 3, guessed: 0.15 };

function tailFor(lab: Lab, script: string): string {
  return refutationText(lab.piece, { helpers: [], fills: [script] }).slice(lab.offset);
}

/** The whole statement, with its variables and hypotheses as locals in the order that it takes them. */
async function statementGoal(lab: Lab): Promise<Goal | undefined> {
  const printed = said(await lab.ask(tailFor(lab, `${SHOW_GOALS}\nsorry`), 10), 'information').at(-1);
  const [negation] = readGoals(printed ?? '');
  const [statement] = negation?.target.args ?? [];
  if (!negation || !statement) return undefined;
  return introduce({ ...negation, locals: [], target: statement });
}

async function scriptFor(knowledge: Knowledge, goal: Goal, values: Map<string, string>): Promise<string> {
  const { simp, grind, looping } = await hintsFor(knowledge, goal);
  const closers = [
    'decide +kernel',
    'decide',
    'omega',
    `(${withList('simp', [...simp, ...looping])} <;> decide +kernel)`,
    withList('grind', [...grind, ...looping]),
  ];
  const runnable: string[] = [];
  for (const closer of closers) if (await knowledge.canRun(closer)) runnable.push(closer);
  const proof = `(by first | ${runnable.join(' | ')})`;
  const given = goal.locals.map(({ name, role }) =>
    role === 'data' ? bracket(values.get(name)!) : { type: 'Nat', instance: 'inferInstance', proof }[role],
  );
  return `intro statement\nexact absurd (${['@statement', ...given].join(' ')}) ${proof}`;
}

/** Looks briefly for small values that make the statement false, and has the gate judge the proof from them. */
export async function refute(
  lab: Lab,
  knowledge: Knowledge,
  gate: Gate,
  signal: AbortSignal,
): Promise<Refutation | undefined> {
  const goal = REFUTABLE.includes(lab.piece.target.kind) ? await statementGoal(lab) : undefined;
  if (!goal) return undefined;
  const tested = await findCounterexample(knowledge, goal);
  if (tested.kind === 'none') return undefined;
  // What cannot be evaluated may still fail at its very smallest values.
  const values = tested.kind === 'found' ? tested.values : tested.trials?.valuesAt(0);
  if (!values) return undefined;
  const script = await scriptFor(knowledge, goal, values);
  const result = await lab.check(tailFor(lab, script), tested.kind === 'found' ? SECONDS.evaluated : SECONDS.guessed);
  if (result.kind !== 'done' || said(result.diagnostics, 'error').length > 0) return undefined;
  const shown = goal.locals.flatMap(({ name, role }) =>
    role === 'type' ? `${name} = Nat` : values.has(name) ? `${name} = ${values.get(name)}` : [],
  );
  const refutation = { proof: { helpers: [], fills: [script] }, values: shown.join(', ') };
  return (await gate.refutation(lab.piece, refutation, signal)).kind === 'accepted' ? refutation : undefined;
}
