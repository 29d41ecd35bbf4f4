import type { Proof } from '../../../core/goal/proof.js';
import { renderThrough } from '../../../core/leanText/render.js';
import { hang, indent } from '../../../core/leanText/text.js';
import { PRINTING, readGoals, type Goal } from '../term/goal.js';
import { print } from '../term/print.js';
import { said, type Lab } from './lab.js';
import type { Fact } from './memory.js';

/** An older toolchain lacks some of the options. */
export const SHOW_GOALS = `(first | (${PRINTING}trace_state) | trace_state)`;
const ENTRY = '#site';
const OPENING_SECONDS = 20;

/** A place where a script can be tried: a hole, or the body of a helper lemma. */
export interface Site {
  id: string;
  goal: Goal;
  /** Lean runs a hole under `<;>` once for each goal. This tactic fails on all but this site's. */
  guard: string | undefined;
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

/** Confines a script to the main goal, and admits what it leaves. */
export function framed(script: string, guard?: string): string {
  const whole = `${script}\nall_goals sorry`;
  return `· ${hang(guard ? `first\n| (${hang(`${guard}\n${whole}`, 3)})\n| sorry` : whole, 2)}`;
}

function guardFor(goal: Goal, all: Goal[]): string | undefined {
  if (all.length === 1) return undefined;
  if (goal.tag && all.every((other) => other === goal || other.tag !== goal.tag)) return `case' ${goal.tag} => skip`;
  const naming = goal.renames.length > 0 ? `rename_i ${goal.renames.join(' ')}; ` : '';
  return `fail_if_success fail_if_success (${naming}with_reducible show ${print(goal.target)})`;
}

/** Nothing if Lean refuses the text around the script. */
async function open(lab: Lab, id: string, tail: Site['tail']): Promise<Site[] | undefined> {
  const { diagnostics, seconds } = await lab.answer(
    tail(framed(`trace "${ENTRY}"\n${SHOW_GOALS}`), []),
    OPENING_SECONDS,
  );
  if (said(diagnostics, 'error').length > 0) return undefined;
  // Lean joins the messages of all the runs of one tactic.
  const messages = said(diagnostics, 'information');
  const goals = readGoals(messages.find((_, at) => messages[at - 1]?.startsWith(ENTRY)) ?? '');
  if (goals.length === 0) return undefined;
  return goals.map((goal, run) => ({ id: `${id}.${run}`, goal, guard: guardFor(goal, goals), seconds, tail }));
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
