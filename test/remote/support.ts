import { eventsAfter } from '../../src/board/history/events.js';
import { saveResult } from '../../src/board/tasks/results.js';
import { readGoalRow } from '../../src/board/goals/selection.js';
import { ensureTask, moveTask, readTask } from '../../src/board/tasks/tasks.js';
import { readSettings } from '../../src/core/settings/index.js';
import { lander } from '../../src/layout/landing.js';
import { openProject } from '../../src/project/project.js';
import { inlineBlock, renderRecord } from '../../src/records/aisp.js';
import { statementSha } from '../../src/records/index.js';
import * as pullRequestSweeps from '../../src/sweeps/catalogue/pullRequests.js';
import { CATALOGUE } from '../../src/sweeps/catalogue/index.js';
import { githubServer } from '../support/githubServer.js';
import { gitRemote } from '../support/gitRemote.js';
import { tools } from '../support/lean.js';
import { goalFiles } from '../support/queues.js';
import { scratch } from '../support/scratch.js';
import { ENDED, result } from '../records/samples.js';

export const REMOTE_SWEEPS = CATALOGUE.filter((sweep) => Object.values(pullRequestSweeps).includes(sweep));

export const GOALS = {
  one: 'theorem one : 1 = 1 := by\n  sorry\n',
  twin: 'theorem one : 1 = 1 := by\n  sorry\n',
  two: 'import Base\n\ntheorem two : base = 2 := by\n  sorry\n',
  both: 'theorem both : 3 = 3 ∧ 4 = 4 := by\n  sorry\n',
};
const SEED = { ...goalFiles(GOALS), 'README.md': '', 'library/index/.gitkeep': '', 'Base.lean': 'def base := 2\n' };

const by = (script) => ({ helpers: [], fills: [script] });
export const PROVED = { kind: 'proved', proof: by('rfl'), restsOn: [] };
export const FAILED = { kind: 'failed' };
export const SPLIT = {
  kind: 'decomposed',
  split: {
    lemmas: [3, 4].map((n, index) => ({ name: `both_s${index + 1}`, statement: `: ${n} = ${n}` })),
    proof: by('exact ⟨both_s1, both_s2⟩'),
  },
};

const projects = [];
afterEach(() => Promise.all(projects.splice(0).map((project) => project.close())));

/** Every test's queue starts the same, so Lean opens each goal once. */
const opened = new Map();
let runs = 0;

export const newRemote = () => gitRemote(scratch(SEED));

export async function open(root, variables = {}) {
  const env = { PATH: process.env.PATH, HOME: scratch(), GIT_CONFIG_NOSYSTEM: '1', ...variables };
  const settings = readSettings(env);
  const reported = [];
  const project = await openProject(root, { env, settings, tools, jobs: 1, report: (line) => reported.push(line) });
  projects.push(project);
  return { ...project, project, settings, reported };
}

/** A worker's view of a remote, from a clone of its own, with the steps of a cycle. */
export async function pod(remote, variables = {}, root = remote.clone()) {
  const project = await open(root, { UNSORRY_REMOTE: 'origin', ...variables });
  const { board, layout } = project;
  await layout.sync();
  const begin = (goal, run_id = `20270102t050000000000z-${String(++runs).padStart(8, '0')}`) =>
    board
      .transaction()
      .execute(async (trx) => moveTask(trx, await ensureTask(trx, goal), 'in-progress', 'cycle', { run_id }));
  return {
    ...project,
    claims: project.remote?.claims,
    begin,
    land: lander(project),
    async save(goal, finding = PROVED) {
      if (!opened.has(goal)) opened.set(goal, await layout.open(goal));
      const { context, extra } = opened.get(goal);
      const task = await begin(goal);
      const saved = { ...result(goal, finding, { id: task.run_id }), context, extra };
      await board.transaction().execute((trx) => saveResult(trx, task, saved));
      return `unsorry/${goal}/${task.run_id}`;
    },
    state: async (goal) => (await readTask(board, goal))?.state,
    goal: (id) => readGoalRow(board, id),
    events: async (type) => (await eventsAfter(board, 0)).filter((event) => event.type === type),
  };
}

/** A remote on a loopback GitHub, and a pod that lands on it by pull request. */
export async function onGitHub(variables = {}) {
  const remote = newRemote();
  const hub = await githubServer(remote);
  return { remote, hub, ours: await pod(remote, { ...hub.env, UNSORRY_LAND: 'pull-request', ...variables }) };
}

/** The files of an outside agent's proof. */
export function theirProof(goal) {
  const sha = statementSha(GOALS[goal]);
  return {
    [`library/Unsorry/${goal[0].toUpperCase()}${goal.slice(1)}.lean`]: GOALS[goal].replace('sorry', 'decide'),
    [`library/index/${sha}.aisp`]: renderRecord('index', sha.slice(0, 12), ENDED, [
      inlineBlock('Ω:Lemma', { sha, goal, name: goal }),
    ]),
    [`goals/${goal}.aisp`]: SEED[`goals/${goal}.aisp`]
      .replace('status≜open', 'status≜proved')
      .replace('sha≜∅', `sha≜${sha}`),
  };
}
