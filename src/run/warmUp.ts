import { candidates } from '../board/goals/selection.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { headerKey } from '../core/leanText/header.js';
import type { DueFiles } from '../layout/layout.js';
import type { Project } from '../project/project.js';
import type { Prover } from '../provers/prover.js';
import type { RunOptions } from './rounds.js';

const oneForEachHeader = (files: LeanFile[]): LeanFile[] => [
  ...new Map(files.map((file) => [headerKey(file.text), file])).values(),
];

/**
 * A cycle needs its file's imports in the checker and in the gate's two processes. This has them loaded while the files
 * are read and Temporal starts, and not each in its turn.
 */
export class WarmUp {
  /** Call with the files that Lean is about to read. */
  expect!: (files: DueFiles) => void;
  readonly due = new Promise<DueFiles>((resolve) => (this.expect = resolve));

  constructor(private readonly project: Project) {}

  /** Whatever fails here fails again in the step that needs it, which reports it. */
  async start(tactics: Prover, reading: Promise<RunOptions>): Promise<void> {
    // A queue's goals are read one by one, as they are claimed.
    if (this.project.isQueue) return;
    const first = reading.then((options) => this.firstFile(options));
    const few = this.due.then(({ few }) => few).then((files) => (files.length > 0 ? files : first));
    await Promise.allSettled([
      Promise.race([few, first]).then((files) =>
        Promise.all(oneForEachHeader(files).map(async (file) => tactics.warm?.(file))),
      ),
      first.then((files) => Promise.all(files.map((file) => this.project.gate.warm(file)))),
    ]);
  }

  /** The file of the goal that goes first. One that has been searched before is unlikely to need the gate. */
  private async firstFile({ goals }: RunOptions): Promise<LeanFile[]> {
    const { board, scope, layout } = this.project;
    const query = { scope, under: goals?.length ? goals : undefined, withHandled: true, unsearchedWith: 0, limit: 1 };
    const [goal] = await candidates(board, 'viable', query);
    const opened = goal === undefined ? undefined : await layout.open(goal);
    return opened ? [opened.piece.file] : [];
  }
}
