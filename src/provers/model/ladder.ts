import type { Failure } from '../../core/goal/failure.js';
import type { Ending, Exchange } from '../../core/spending.js';
import type { Gate } from '../../lean/gate.js';
import type { Assignment, Outcome, Prover, SplitOutcome } from '../prover.js';
import { asker } from './ask.js';
import type { Bench } from './check/bench.js';
import { judge, type Judgement } from './check/judge.js';
import { splitFrom, type Parted } from './check/split.js';
import type { Brief } from './prompt/index.js';
import type { Library } from '../library.js';
import type { Deferred, Market } from './purchase.js';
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
  interrupted: 'The agent was interrupted before it wrote a proof.',
};

/** The prover that models and agents share. Only where replies come from differs. */
export function askingProver(parts: Parts): Prover {
  const { settings, gate, tactics, library, source } = parts;
  const ask = asker(parts, parts.report);

  function benchFor(assignment: Assignment): Bench {
    const piece = { ...assignment.piece, file: { ...assignment.piece.file, untrusted: true } };
    return { gate, tactics, assignment, posed: pose(piece, assignment.goal), spent: 0 };
  }

  /** Asks, and once more if the reply was of no use because it was stopped short, which is not the goal's doing. */
  async function consult<T>(
    { assignment, posed }: Bench,
    step: string,
    about: Pick<Brief, 'previous' | 'earlierSplits'>,
    use: (exchange: Exchange) => Promise<T>,
    succeeded: (result: T) => boolean,
  ): Promise<T | Deferred> {
    let before: Ending | undefined;
    for (;;) {
      const wasCut = before === 'cut';
      const brief = async (): Promise<Brief> => {
        const modules = await library(posed.piece.file);
        return { ...about, posed, modules, wasCut, reader: source.kind, lessons: assignment.lessons };
      };
      const bought = await ask({ key: `${assignment.key}/${step}${before ? '/again' : ''}`, assignment, brief });
      if (bought.kind === 'deferred') return bought;
      const { ending } = bought.exchange;
      const result = await use(bought.exchange);
      if (succeeded(result) || ending === 'complete' || ending === 'deadline') return result;
      if (ending === 'capped') return { kind: 'deferred', reason: NO_PROOF.capped };
      if (before && ending === 'cut') return result;
      if (before) return { kind: 'deferred', reason: 'Outages interrupted the agent twice.' };
      before = ending;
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
