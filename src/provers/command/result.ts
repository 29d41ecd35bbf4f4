import { stripVTControlCharacters } from 'node:util';
import type { Charge } from '../../core/spending.js';
import { FILTERED, OUT_OF_CREDIT } from '../model/api/errors.js';
import { fence } from '../model/reply/blocks.js';
import type { CommandSettings } from '../model/settings.js';
import { declines, type CallResult } from '../model/source.js';
import type { AgentExit } from './run.js';
import { readTranscript } from './transcript.js';

const SIGNED_OUT = /invalid (?:x-)?api.key|incorrect api key|authentication.error|unauthorized|not logged in|\/login/i;
const MISUSED = /(?:unknown|unrecognized|unexpected) (?:option|argument)|model.{0,80}(?:not found|not exist)/i;
const OUT_OF_PLAN = /hit your \w* ?limit/i;
const OUTAGE = /rate.limit|too many requests|overloaded|API error|E(?:CONN|NOTFOUND|TIMEDOUT)|stream disconnected/i;
/** The shell's statuses for a program that is missing or cannot be run. */
const NOT_RUN = [126, 127];

/**
 * Tells an agent's failed attempt from an outage. It has made an attempt if it ends normally, works until its deadline
 * or leaves a proof. It is an outage if it reports an error, or fails with nothing to show.
 */
export function resultOf(exit: AgentExit, edit: string | undefined, settings: CommandSettings): CallResult {
  const { text, error, exhausted, usage: reported } = readTranscript(stripVTControlCharacters(exit.stdout));
  const hasWork = edit !== undefined || /```|:=/.test(text);
  const complaint = settings.redact(error ?? `${text.slice(-1000)}\n${stripVTControlCharacters(exit.stderr)}`);
  const said = complaint.replace(/\s+/g, ' ').trim().slice(-400);
  const blamesService = [SIGNED_OUT, OUT_OF_CREDIT, OUT_OF_PLAN, OUTAGE].some((pattern) => pattern.test(said));
  const failed = exit.status !== 0 && !exit.timedOut;
  const broke = !exhausted && (error !== undefined || (hasWork ? failed && blamesService : failed || blamesService));
  const refused = ((broke || failed) && FILTERED.test(said)) || (!hasWork && declines(text));
  const charge = reported ?? 'unknown';
  if (refused && !hasWork) return { kind: 'refused', message: `The agent said: ${said}`, charge };
  if (!broke || hasWork) {
    // The edit comes last, so it is the first candidate.
    const reply = edit === undefined ? text : `${text}\n\n${fence(edit)}`;
    const ending = refused ? 'refused' : broke ? 'interrupted' : exit.timedOut ? 'deadline' : 'complete';
    return { kind: 'reply', text: reply, ending, charge };
  }
  const message = `The agent stopped with status ${exit.status ?? 'killed'}${said ? `: ${said.replace(/\.$/, '')}` : ''}.`;
  // An agent that cannot start or sign in has used no tokens.
  const fatal = (remedy: string, otherwise: Charge = 'free'): CallResult => ({
    kind: 'fatal',
    message: `${message} ${remedy}`,
    charge: reported ?? otherwise,
  });
  if (NOT_RUN.includes(exit.status ?? 0))
    return fatal('Install it, or correct UNSORRY_COMMAND. Give a script by its full path.');
  if (OUT_OF_CREDIT.test(said) || OUT_OF_PLAN.test(said))
    return fatal('Add credit or wait for its limit to reset, and run again.', 'unknown');
  if (SIGNED_OUT.test(said)) return fatal('Sign the agent in, or give it a valid key.');
  if (MISUSED.test(said)) return fatal('Check UNSORRY_COMMAND and UNSORRY_MODEL against your version of the agent.');
  return { kind: 'outage', message, charge };
}
