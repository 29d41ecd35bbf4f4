import type { Failure } from '../../core/goal/failure.js';
import type { Ending, Exchange } from '../../core/spending.js';
import type { Gate } from '../../lean/gate.js';
import type { Assignment, Deferred, Outcome, Prover, SplitOutcome } from '../prover.js';
import { asker, RAISE_CONTEXT } from './ask.js';
import type { Bench } from './check/bench.js';
import { judge, type Judgement } from './check/judge.js';
import { splitFrom, type Parted } from './check/split.js';
import type { Brief } from './prompt/index.js';
import type { Library } from '../library.js';
import { REFUSED, type Market } from './purchase.js';
import { pose } from './reply/goal.js';
import { readReply } from './reply/index.js';

export interface Parts extends Market {
  gate: Gate;
  tactics: Prover;
  library: Library;
  report(line: string): void;
}

const NO_PROOF: Record<Ending, string> = {
  complete: 'The reply held no proof that keeps the text around each `sorry` as it is.',
  cut: 'The reply reached the token limit before it held a proof.',
  capped: 'A cap on tokens cut the reply short. Raise UNSORRY_GOAL_TOKENS or UNSORRY_RUN_TOKENS.',
  deadline: 'The agent ran out of time before it wrote a proof.',
  interrupted: 'Outages interrupted the agent twice.',
  refused: `${REFUSED} Try another model.`,
  truncated: `The server drops part of even the shortest prompt for this goal. ${RAISE_CONTEXT}`,
};

/** The prover that models and agents share. Only where replies come from differs. */
export function askingProver(parts: Parts): Prover {
  const { settings, gate, tactics, library, source } = parts;
  const ask = asker(parts, parts.report);

  function benchFor(assignment: Assignment): Bench {
    const piece = { ...assignment.piece, file: { ...assignment.piece.file, untrusted: true } };
    return { gate, tactics, assignment, posed: pose(piece, assignment.goal), spent: 0 };
  }

  /**
   * Asks until a reply succeeds or counts as a failure. A reply that was stopped short is not the goal's doing: it is
   * asked for once more, or the goal is deferred. A later cycle reads past such replies, and asks afresh.
   */
  async function consult<T>(
    { assignment, posed }: Bench,
    step: string,
    about: Pick<Brief, 'previous' | 'earlierSplits'>,
    use: (exchange: Exchange) => Promise<T>,
    succeeded: (result: T) => boolean,
  ): Promise<T | Deferred> {
    let [wasCut, askedAgain] = [false, false];
    for (let key = `${assignment.key}/${step}`; ; key += '/again') {
      const brief = async (): Promise<Brief> => {
        const modules = await library(posed.piece.file);
        return { ...about, posed, modules, wasCut, reader: source.kind, lessons: assignment.lessons };
      };
      const bought = await ask({ key, assignment, brief });
      if (bought.kind === 'deferred') return bought;
      const { ending } = bought.exchange;
      const result = await use(bought.exchange);
      if (succeeded(result) || ending === 'complete' || ending === 'deadline') return result;
      if (ending === 'cut') {
        if (wasCut) return result;
        wasCut = true;
      } else if (bought.fresh) {
        const deferred: Deferred = { kind: 'deferred', reason: NO_PROOF[ending] };
        if (ending === 'capped') return { ...deferred, metCaps: settings.caps };
        if (ending === 'refused' || askedAgain) return deferred;
        askedAgain = true;
      }
    }
  }

  async function attempt(assignment: Assignment): Promise<Outcome> {
    const bench = benchFor(assignment);
    const use = async ({ reply, ending }: Exchange): Promise<Judgement> => {
      const [first, ...others] = readReply(bench.posed, reply);
      if (first) return judge(bench, [first, ...others]);
      const goals = assignment.piece.target.holes.flatMap((hole) => hole.goals);
      return { kind: 'failed', failure: { tried: settings.model ?? 'a coding agent', error: NO_PROOF[ending], goals } };
    };
    let previous: Failure | undefined;
    for (let sample = 0; sample < settings.samples; sample++) {
      previous = assignment.previous;
      for (let round = 0; round <= settings.repairs; round++) {
        const step = `proof-${sample}-${round}`;
        const result: Judgement | Deferred = await consult(
          bench,
          step,
          { previous },
          use,
          (one) => one.kind === 'proved',
        );
        if (result.kind !== 'failed') return { ...result, spent: bench.spent };
        previous = result.failure;
      }
    }
    return { kind: 'failed', failure: previous!, spent: bench.spent };
  }

  const split: Prover['split'] = async (assignment, request): Promise<SplitOutcome> => {
    const bench = benchFor(assignment);
    const about = { previous: assignment.previous, earlierSplits: request.earlier };
    const use = async ({ reply }: Exchange): Promise<Parted | undefined> => {
      for (const reading of readReply(bench.posed, reply).slice(0, 2)) {
        const parted = await splitFrom(bench, reading, request);
        if (parted) return parted;
      }
      return undefined;
    };
    const result = await consult(bench, 'split', about, use, (one) => one !== undefined);
    const { spent } = bench;
    if (result === undefined || result.kind === 'split') return { spent, split: result?.split };
    return { spent, split: undefined, instead: { ...result, spent } };
  };

  return { name: settings.provider, model: settings.model, attempt, split };
}
