import { helperOffset } from '../../core/leanText/render.js';
import type { Checker } from '../../lean/checker/index.js';
import type { Gate } from '../../lean/gate.js';
import { openLibrary, type Library } from '../library.js';
import type { Assignment, Prover } from '../prover.js';
import { attempt } from './attempt.js';
import { Lab } from './search/lab.js';
import { Caches, readProgress, saveProgress } from './search/memory.js';
import { split } from './split.js';

interface Dependencies {
  checker: Checker;
  gate: Gate;
  library?: Library;
}

/** The keyless prover: a best-first search over Lean's own tactics. */
export function tacticsProver({ checker, gate, library = openLibrary() }: Dependencies): Prover {
  const caches = new Caches(library);

  async function inLab<T>(assignment: Assignment, work: (lab: Lab) => Promise<T>): Promise<T & { spent: number }> {
    const { piece, budget, notes, signal } = assignment;
    const offset = helperOffset(piece.file.text, piece.target);
    const progress = await readProgress(notes);
    return checker.use(
      piece.file,
      offset,
      async (session) => {
        const lab = new Lab(piece, offset, session, budget, progress, caches);
        return { ...(await work(lab)), spent: lab.spent };
      },
      signal,
    );
  }

  return {
    name: 'tactics',
    attempt: (assignment) =>
      inLab(assignment, async (lab) => {
        const finding = await attempt(lab, gate, assignment);
        if (finding.kind === 'failed') await saveProgress(assignment.notes, lab.progress);
        return finding;
      }),
    split: (assignment, request) =>
      inLab(assignment, async (lab) => ({ split: await split(lab, gate, request, assignment.signal) })),
  };
}
