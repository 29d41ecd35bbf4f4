import type { ModelCalls } from '../../board/spending/tokens.js';
import type { Ending, Exchange } from '../../core/spending.js';
import type { Gate } from '../../lean/gate.js';
import type { Library } from '../library.js';
import type { Assignment, Deferred, Outcome, Prover, TacticsProver } from '../prover.js';
import { checkCandidates, type ReplyOutcome } from './check/candidates.js';
import { ReplyCheck } from './check/replyCheck.js';
import { splitFrom, type SplitOrProof } from './check/split.js';
import { ModelClient, RAISE_CONTEXT, REFUSED } from './client.js';
import type { PromptInput } from './prompt/index.js';
import { readReply } from './reply/index.js';
import type { ModelSettings } from './settings.js';
import type { ReplySource } from './source.js';

interface Dependencies {
  settings: ModelSettings;
  source: ReplySource;
  calls: ModelCalls;
  gate: Gate;
  /** Closes the steps that a reply gets wrong or leaves open. */
  tactics: TacticsProver;
  library: Library;
  report(line: string): void;
}

/** Why a reply that ended in each way gave no proof. */
const NO_PROOF: Record<Ending, string> = {
  complete: 'The reply held no proof that keeps the text around each `sorry` as it is.',
  cut: 'The reply reached the token limit before it held a proof.',
  capped: 'A cap on tokens cut the reply short. Raise UNSORRY_GOAL_TOKENS or UNSORRY_RUN_TOKENS.',
  deadline: 'The agent ran out of time before it wrote a proof.',
  interrupted: 'Outages interrupted the agent twice.',
  refused: `${REFUSED} Try another model.`,
  truncated: `The server drops part of even the shortest prompt for this goal. ${RAISE_CONTEXT}`,
};

/** Proves with a model or a coding agent. The two differ only in where replies come from. */
export function modelProver({ settings, source, calls, gate, tactics, library, report }: Dependencies): Prover {
  const client = new ModelClient(settings, source, calls, report);

  /**
   * Asks until `read` succeeds on a reply, or the reply counts as a failure. One that was stopped short is not the
   * goal's doing: it is asked for once more, or the goal is deferred. A later cycle reads past it, and asks afresh.
   */
  async function askAndRead<T extends { kind: string } | undefined>(
    { assignment, parsed, piece }: ReplyCheck,
    name: string,
    history: Pick<PromptInput, 'previous' | 'earlierSplits'>,
    read: (exchange: Exchange) => Promise<T>,
  ): Promise<T | Deferred> {
    let [wasCut, askedAgain] = [false, false];
    for (let key = `${assignment.key}/${name}`; ; key += '/again') {
      const reply = await client.ask(key, assignment, async () => {
        const modules = await library(piece.file);
        return { ...history, parsed, modules, wasCut, reader: source.kind, lessons: assignment.lessons };
      });
      if (reply.kind === 'deferred') return reply;
      const { ending } = reply.exchange;
      const result = await read(reply.exchange);
      if ((result && result.kind !== 'failed') || ending === 'complete' || ending === 'deadline') return result;
      if (ending === 'cut') {
        if (wasCut) return result;
        wasCut = true;
      } else if (reply.fresh) {
        const deferred: Deferred = { kind: 'deferred', reason: NO_PROOF[ending] };
        if (ending === 'capped') return { ...deferred, metCaps: settings.caps };
        if (ending === 'refused' || askedAgain) return deferred;
        askedAgain = true;
      }
    }
  }

  async function attempt(assignment: Assignment): Promise<Outcome> {
    const check = new ReplyCheck(gate, tactics, assignment);
    const read = async ({ reply, ending }: Exchange): Promise<ReplyOutcome> => {
      const candidates = readReply(check.parsed, reply);
      if (candidates.length > 0) return checkCandidates(check, candidates);
      const goals = assignment.piece.target.holes.flatMap((hole) => hole.goals);
      return { kind: 'failed', failure: { tried: settings.model ?? 'a coding agent', error: NO_PROOF[ending], goals } };
    };
    let { previous } = assignment;
    for (let sample = 0; sample < settings.samples; sample++) {
      previous = assignment.previous;
      for (let round = 0; round <= settings.repairs; round++) {
        const result: ReplyOutcome | Deferred = await askAndRead(check, `proof-${sample}-${round}`, { previous }, read);
        if (result.kind !== 'failed') return { ...result, spent: check.spent };
        previous = result.failure;
      }
    }
    return { kind: 'failed', failure: previous!, spent: check.spent };
  }

  const split: Prover['split'] = async (assignment, request) => {
    const check = new ReplyCheck(gate, tactics, assignment);
    const history = { previous: assignment.previous, earlierSplits: request.earlier };
    const result = await askAndRead(check, 'split', history, async ({ reply }): Promise<SplitOrProof | undefined> => {
      for (const candidate of readReply(check.parsed, reply).slice(0, 2)) {
        const found = await splitFrom(check, candidate, request);
        if (found) return found;
      }
      return undefined;
    });
    const { spent } = check;
    if (result === undefined || result.kind === 'split') return { spent, split: result?.split };
    return { spent, split: undefined, instead: { ...result, spent } };
  };

  return { name: settings.provider, model: settings.model, attempt, split };
}
