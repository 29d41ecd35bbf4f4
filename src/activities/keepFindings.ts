import { recordEvent } from '../board/history/events.js';
import type { HoleResult } from '../core/goal/holeResult.js';
import { unusedRemarks } from '../core/goal/remarks.js';
import type { Findings, OpenedGoal } from '../layout/layout.js';
import { plainName } from '../lean/gate/wire.js';
import type { Outcome, Prover } from '../provers/prover.js';
import type { Services } from './services.js';

/** Commits what one step finds for single holes. What the gate has accepted is right whoever holds the claim by then. */
export interface Keeper {
  /** Absent where the layout keeps only whole proofs. */
  keep: ((holes: HoleResult[]) => Promise<void>) | undefined;
  /** The same prover, whose outcomes have their holes and remarks kept before they are returned. */
  prover: Prover;
  /** Keeps an outcome's holes and remarks. */
  keepOutcome(outcome: Outcome): Promise<unknown>;
  /** Whether it has kept a fill or a refutation. */
  hasSettled(): boolean;
}

/** A `cheap` attempt that fails is no try, so it leaves no account of an open hole. */
export function keeperFor(
  { project, settings, redact }: Pick<Services, 'project' | 'settings' | 'redact'>,
  goal: string,
  opened: OpenedGoal,
  prover: Prover,
  cheap = false,
): Keeper {
  const { layout, board } = project;
  const by = { agent: settings.agent, provider: prover.name, model: prover.model };
  const announced = new Set<number>();

  function redacted(result: HoleResult): HoleResult {
    if (result.kind !== 'open') return result;
    const { stuck, reason, steps, tried } = result;
    const texts = { stuck: stuck && redact(stuck), reason: reason && redact(reason) };
    return { ...result, ...texts, steps: steps?.map(redact), tried: tried?.map(redact) };
  }

  async function save({ holes: all = [], remarks }: Pick<Findings, 'holes' | 'remarks'>): Promise<void> {
    const holes = all.filter(({ kind }) => kind !== 'open' || !cheap);
    if (!layout.keep || (holes.length === 0 && !remarks?.length)) return;
    await layout.keep(goal, opened, { by, holes: holes.map(redacted), remarks: remarks?.map(redact) });
    for (const result of holes) {
      const { hole, kind } = result;
      if (kind === 'open' || announced.has(hole)) continue;
      announced.add(hole);
      const restsOn = result.kind === 'proved' ? result.restsOn.map(({ constant }) => plainName(constant)) : [];
      const index = opened.piece.target.holes[hole]!.index ?? hole;
      await recordEvent(board, `hole:${kind}`, goal, { hole: index, ...(restsOn.length > 0 && { restsOn }) });
    }
  }

  async function kept<T extends Outcome | undefined>(outcome: T): Promise<T> {
    const unused =
      outcome?.kind === 'proved' && !outcome.remarks && unusedRemarks(opened.piece, outcome.proof, outcome.verdict);
    if (outcome) await save(unused ? { remarks: unused } : outcome);
    return outcome;
  }

  return {
    keep: layout.keep && ((holes) => save({ holes })),
    keepOutcome: kept,
    hasSettled: () => announced.size > 0,
    prover: {
      ...prover,
      attempt: async (assignment) => kept(await prover.attempt(assignment)),
      async split(assignment, request) {
        const found = await prover.split(assignment, request);
        await kept(found.instead);
        return found;
      },
    },
  };
}
