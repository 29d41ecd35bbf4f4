import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { renderThrough } from '../../src/core/leanText/render.js';
import { openGate } from '../../src/lean/gate/index.js';
import { applyChanges } from '../../src/layout/apply.js';
import { queueLayout } from '../../src/queue/index.js';
import { initQueue } from '../../src/queue/init.js';
import { renderGoal } from '../../src/records/goals.js';
import { readGoal } from '../../src/records/index.js';
import { openWorkspace } from '../../src/lake/index.js';
import { toolchain, tools } from '../support/lean.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { testStore } from '../support/store.js';
import { ENDED, result } from '../records/samples.js';

export const gate = openGate({ tools, jobs: 1, report: () => {} });
afterAll(() => gate.close());

export const by = (script, ...helpers) => ({ helpers, fills: [script] });

export function goalFiles(id, text, deps = []) {
  const lean = `goals/${id}.lean`;
  return { [lean]: text, [`goals/${id}.aisp`]: renderGoal({ id, src: lean, lean, created: ENDED, deps }) };
}

/** A warm Lean serves one folder, so each test's first queue is in the same one. It keeps its compiled modules. */
const shared = join(scratch({ 'ma file d’attente/.gitignore': '' }), 'ma file d’attente');
let isTaken;
beforeEach(() => void (isTaken = false));

function emptyRoot() {
  if (isTaken) return scratch();
  isTaken = true;
  for (const name of readdirSync(shared)) if (name !== '.unsorry') rmSync(join(shared, name), { recursive: true });
  return shared;
}

/** A new queue with these files, and the steps of a cycle on it. Whatever lands has passed the gate. */
export async function queue(...files) {
  const root = emptyRoot();
  initQueue(root, toolchain);
  writeFiles(root, Object.assign({}, ...files));
  const stateDir = join(root, '.unsorry');
  const store = await testStore(scratch());
  const workspace = openWorkspace({ root, stateDir, tools, jobs: 1, untrusted: true, report: () => {} });
  const layout = queueLayout({ root, store, workspace, gate });
  await layout.sync();
  let cycles = 0;

  /** Through JSON and a layout with no Lean, as after a restart. */
  async function land(goal, finding, { context = '', extra = undefined } = {}) {
    const saved = JSON.parse(JSON.stringify({ ...result(goal, finding, { id: `cycle-${cycles++}` }), context, extra }));
    const restarted = queueLayout({ root, store });
    await store.write('Land', async (draft) => {
      if ((await restarted.statusOf(draft, saved)) === 'current') await restarted.land(draft, saved, {});
    });
    return saved;
  }

  return {
    root,
    store,
    workspace,
    layout,
    land,
    read: async (path) => (await store.head()).read(path),
    record: async (goal) => readGoal(await store.head(), goal),
    async prove(goal, proof) {
      const opened = await layout.open(goal);
      expect(await gate.proof(opened.piece, proof)).toMatchObject({ kind: 'accepted', restsOn: [] });
      const saved = await land(goal, { kind: 'proved', proof, restsOn: [] }, opened);
      const { file, target } = opened.piece;
      const landed = await (await store.head()).read(file.path.replace(/^(?:library\/)?/, 'library/'));
      expect(landed).toContain(renderThrough(file.text, target, proof));
      return saved;
    },
    /** `glue` is given the sub-lemmas' names. */
    async split(goal, statements, glue) {
      const opened = await layout.open(goal);
      const { nameFor } = await layout.splitRequest(goal);
      const lemmas = statements.map((statement, index) => ({ name: nameFor(index), statement }));
      const split = { lemmas, proof: glue(...lemmas.map(({ name }) => name)) };
      expect(await gate.split(opened.piece, split)).toMatchObject({ kind: 'accepted' });
      return land(goal, { kind: 'decomposed', split }, opened);
    },
    pending: async () => (await layout.pendingChanges({})).changes.map(({ path }) => path),
    async apply() {
      expect(await applyChanges(root, (await layout.pendingChanges({})).changes)).toMatchObject({ stale: [] });
    },
    lake: (...args) => execa(join(toolchain.prefix, 'bin/lake'), args, { cwd: root, env: tools.leanEnv(toolchain) }),
  };
}
