import type { Proof } from '../../../core/proof.js';
import { renderThrough } from '../../../core/render.js';
import { hang, indent } from '../../../core/text.js';
import { PRINTING, readGoals, type Goal } from '../term/goal.js';
import { said, type Lab } from './lab.js';
import type { Fact } from './memory.js';

export const SHOW_GOALS = `${PRINTING}trace_state`;
const ENTRY = '#site';
const OPENING_SECONDS = 20;

/** A place where a script can be tried: a hole, or the body of a helper lemma. */
export interface Site {
  id: string;
  goal: Goal;
  /** Lean runs a hole under `<;>` once for each goal. This site is run number `run` of `runs`. */
  run: number;
  runs: number;
  /** What the text around the script costs to check. */
  seconds: number;
  /** The text to check, in which the facts are taken on trust. */
  tail(script: string, facts: Fact[]): string;
}

export function helperText({ name, statement, script }: Fact): string {
  const head = `theorem ${name} ${statement} := by`;
  const broken = head.length > 100 ? head.replace(/(?<=[)\]}]) : /, ' :\n    ') : head;
  return `${broken}\n${indent(script, 2)}`;
}

export function assumed(facts: Fact[]): string[] {
  return facts.map((fact) => helperText({ ...fact, script: 'sorry' }));
}

export function tailOf(lab: Lab, proof: Proof): string {
  return renderThrough(lab.piece.file.text, lab.piece.target, proof).slice(lab.offset);
}

/** Confines a script to the main goal, admits what it leaves, and marks where each run's messages start. */
export function framed(script: string, runs: number): string {
  const whole = `${script}\nall_goals sorry`;
  const body = runs > 1 ? `first\n| (${hang(whole, 3)})\n| sorry` : whole;
  return `· trace "${ENTRY}"\n${indent(body, 2)}`;
}

/** Splits messages by the run that they came from. */
export function byRun(messages: string[]): string[][] {
  const runs: string[][] = [];
  for (const message of messages) {
    if (message === ENTRY) runs.push([]);
    else runs.at(-1)?.push(message);
  }
  return runs;
}

/** Nothing if Lean refuses the text around the script. */
async function open(lab: Lab, id: string, tail: Site['tail']): Promise<Site[] | undefined> {
  const before = lab.spent;
  const diagnostics = await lab.ask(tail(framed(SHOW_GOALS, 1), []), OPENING_SECONDS);
  const goals = byRun(said(diagnostics, 'information')).flatMap(([printed = '']) => readGoals(printed));
  if (said(diagnostics, 'error').length > 0 || lab.spent - before > OPENING_SECONDS) return undefined;
  const seconds = lab.spent - before;
  return goals.map((goal, run) => ({ id: `${id}.${run}`, goal, run, runs: goals.length, seconds, tail }));
}

export function holeSites(lab: Lab, hole: number): Promise<Site[] | undefined> {
  const fills = lab.piece.target.holes.map(({ kind }): string => (kind === 'term' ? 'exact sorry' : 'sorry'));
  return open(lab, `hole ${hole}`, (script, facts) =>
    tailOf(lab, { helpers: assumed(facts), fills: fills.with(hole, script) }),
  );
}

export async function lemmaSite(lab: Lab, name: string, statement: string): Promise<Site | undefined> {
  const tail: Site['tail'] = (script, facts) =>
    `${[...assumed(facts), helperText({ name, statement, script })].join('\n\n')}\n`;
  return (await open(lab, statement, tail))?.[0];
}
