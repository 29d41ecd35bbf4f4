import { stripVTControlCharacters } from 'node:util';
import type { Charge } from '../../core/spending.js';
import { FILTERED, SPENT } from '../model/api/faults.js';
import { fence } from '../model/reply/blocks.js';
import type { CommandSettings } from '../model/settings.js';
import { declines, type Answer } from '../model/source.js';
import type { Ran } from './run.js';
import { readTranscript } from './transcript.js';

const SIGNED_OUT = /invalid (?:x-)?api.key|incorrect api key|authentication.error|unauthorized|not logged in|\/login/i;
const MISUSED = /(?:unknown|unrecognized|unexpected) (?:option|argument)|model.{0,80}(?:not found|not exist)/i;
const OUT_OF_PLAN = /hit your \w* ?limit/i;
const OUTAGE = /rate.limit|too many requests|overloaded|API error|E(?:CONN|NOTFOUND|TIMEDOUT)|stream disconnected/i;
/** The shell's statuses for a program that is missing or cannot be run. */
const NOT_RUN = [126, 127];

/**
 * Tells an agent's failure from its outage. One that ends normally, works until its deadline or leaves a proof has
 * tried. One that reports an error, or fails with nothing to show, has not.
 */
export function answerFrom(ran: Ran, edit: string | undefined, settings: CommandSettings): Answer {
  const { text, error, exhausted, usage: reported } = readTranscript(stripVTControlCharacters(ran.stdout));
  const hasWork = edit !== undefined || /```|:=/.test(text);
  const complaint = settings.redact(error ?? `${text.slice(-1000)}\n${stripVTControlCharacters(ran.stderr)}`);
  const said = complaint.replace(/\s+/g, ' ').trim().slice(-400);
  const blamesService = [SIGNED_OUT, SPENT, OUT_OF_PLAN, OUTAGE].some((pattern) => pattern.test(said));
  const failed = ran.status !== 0 && !ran.late;
  const broke = !exhausted && (error !== undefined || (hasWork ? failed && blamesService : failed || blamesService));
  const refused = ((broke || failed) && FILTERED.test(said)) || (!hasWork && declines(text));
  const charge = reported ?? 'unknown';
  if (refused && !hasWork) return { kind: 'refused', message: `The agent said: ${said}`, charge };
  if (!broke || hasWork) {
    // The edit comes last, so it is the first reading.
    const reply = edit === undefined ? text : `${text}\n\n${fence(edit)}`;
    const ending = refused ? 'refused' : broke ? 'interrupted' : ran.late ? 'deadline' : 'complete';
    return { kind: 'reply', text: reply, ending, charge };
  }
  const message = `The agent stopped with status ${ran.status ?? 'killed'}${said ? `: ${said.replace(/\.$/, '')}` : ''}.`;
  // An agent that cannot start or sign in has bought nothing.
  const fatal = (remedy: string, otherwise: Charge = 'free'): Answer => ({
    kind: 'fatal',
    message: `${message} ${remedy}`,
    charge: reported ?? otherwise,
  });
  if (NOT_RUN.includes(ran.status ?? 0))
    return fatal('Install it, or correct UNSORRY_COMMAND. Give a script by its full path.');
  if (SPENT.test(said) || OUT_OF_PLAN.test(said))
    return fatal('Add credit or wait for its limit to reset, and run again.', 'unknown');
  if (SIGNED_OUT.test(said)) return fatal('Sign the agent in, or give it a valid key.');
  if (MISUSED.test(said)) return fatal('Check UNSORRY_COMMAND and UNSORRY_MODEL against your version of the agent.');
  return { kind: 'outage', message, charge };
}
