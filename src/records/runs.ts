import { toSignature } from '../core/cycle/lessons.js';
import type { Result, Run } from '../core/cycle/result.js';
import type { Draft, Tree } from '../git/tree.js';
import { inlineBlock, NONE, renderRecord, type Fields } from './aisp.js';
import { isId, isRunId, sha256, toId, toTimestamp } from './values.js';

const OUTCOMES = { proved: 'proved', decomposed: 'decomposed', refuted: 'failed', failed: 'failed' } as const;

const asId = (text: string): string => (isId(text) ? text : toId(text) || 'unknown');
const asToken = (text = ''): string | undefined =>
  text.replace(/[^\w.:+/-]+/g, '-').replace(/^[^A-Za-z0-9]+/, '') || undefined;

/** Who made a run and how, with each value in the form that a valid record needs. */
export function provenance(run: Run): Fields & { agent: string } {
  const agent = asId(run.agent);
  return {
    solver: toId(agent.slice(0, 39)),
    agent,
    provider: asId(run.provider),
    model: asToken(run.model),
    effort: asToken(run.effort),
    attempts: Math.max(1, run.attempts),
    solve_s: Math.max(0, Math.round(run.solveSeconds)),
  };
}

/** A record's run id is a time and eight hex digits. An id of another form is hashed to give those digits. */
function idEnding(run: Run): string {
  return isRunId(run.id) ? run.id : `z-${sha256(run.id).slice(0, 8)}`;
}

/** Whether this cycle's run record exists. */
export async function hasLanded(tree: Tree, { goal, run }: Result): Promise<boolean> {
  const ending = `${idEnding(run)}.aisp`;
  return (await tree.list('proof-runs', `${goal}.`)).some((path) => path.endsWith(ending));
}

/** `sha` is that of the index record, for a run that proved its goal. */
export function writeRun(draft: Draft, { goal, run, finding }: Result, sha: string = NONE): void {
  const { solver, agent, provider, model, effort, attempts, solve_s } = provenance(run);
  const time = new Date(run.ended).toISOString();
  const id = isRunId(run.id) ? run.id : `${time.replace(/[-:.Z]/g, '').toLowerCase()}000${idEnding(run)}`;
  const outcome = OUTCOMES[finding.kind];
  const sig = outcome === 'proved' ? undefined : toSignature(run.lesson ?? '');
  const name = `${goal}.${agent}.${id}`;
  draft.write(
    `proof-runs/${name}.aisp`,
    renderRecord('run', name, time, [
      inlineBlock('Ω:Run', { id, goal, agent, outcome }),
      inlineBlock('Π:Provenance', { solver, provider, model, effort }),
      inlineBlock('Γ:Goal', { goal }),
      inlineBlock('Λ:Metrics', { attempts, solve_s, ended: toTimestamp(time), lessons: run.lessons }),
      inlineBlock('Σ:Artifact', { sha }),
      ...(sig === undefined ? [] : [inlineBlock('Δ:Lesson', { sig })]),
    ]),
  );
}
