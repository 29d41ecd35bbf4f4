import { markHandled } from '../../src/board/goals/selection.js';
import { openProject } from '../../src/project/project.js';
import { createContext } from '../../src/run/context.js';
import { WarmUp } from '../../src/run/warmUp.js';
import { scratch, writeFiles } from '../support/scratch.js';

const hole = (name) => `theorem ${name} (n : Nat) : n + 0 = n := by sorry\n`;

test('the checker loads imports while a file is read, and the gate those of a goal that was never searched', async () => {
  const root = scratch({ 'A.lean': hole('a'), 'Done.lean': 'theorem done : True := trivial\n' });
  const project = await openProject(root, createContext({ env: process.env, report() {} }, { jobs: 2 }));
  const { gate, layout, board } = project;

  /** What a run would have warmed, in order. */
  async function warmed() {
    const log = [];
    const warm = async (file) => (await gate.warm(file), log.push(`gate ${file.path}`));
    const warmUp = new WarmUp({ ...project, gate: { ...gate, warm } });
    const reading = layout.sync({ onSurvey: warmUp.expect }).then(() => (log.push('read'), {}));
    await warmUp.start({ warm: async ({ path }) => log.push(`checker ${path}`) }, reading);
    return log;
  }

  try {
    expect(await warmed()).toEqual(['checker A.lean', 'read', 'gate A.lean']);
    expect(await warmed()).toEqual(['read', 'checker A.lean', 'gate A.lean']);
    const { id } = await board.selectFrom('goals').select('id').executeTakeFirstOrThrow();
    await markHandled(board, id, true, { searched: 1 });
    expect(await warmed()).toEqual(['read']);
    writeFiles(root, { 'B.lean': hole('b'), 'C.lean': hole('c'), 'D.lean': hole('d') });
    expect(await warmed()).toEqual(['read', 'checker B.lean', 'gate B.lean']);
  } finally {
    await project.close();
  }
});
