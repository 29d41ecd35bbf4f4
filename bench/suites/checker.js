import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { openChecker } from '../../dist/lean/checker/index.js';
import { openGate } from '../../dist/lean/gate/index.js';
import { easyGoal, times } from '../support/goals.js';
import { env, folderOf, row, toolchain, tools, treeCpu } from '../support/measure.js';

const HEADER = 'import Std\n\n';
const [WARM_UP, CHECKS] = [20, 300];
const TACTICS = ['omega', 'simp', 'simp [h]', 'omega', 'omega'];
const tacticFor = (k) => TACTICS[k % TACTICS.length];
const candidate = (k) => easyGoal(k).replace('sorry', tacticFor(k));
const isClean = (check) => check.kind === 'done' && check.diagnostics.every(({ severity }) => severity !== 'error');

/** CPU and wall milliseconds for each call, this process's share included. Each call says whether it came out right. */
async function cost(work, count = CHECKS) {
  async function calls(from, to) {
    for (let k = from; k < to; k++) if (!(await work(k))) throw new Error(`This was not accepted:\n${candidate(k)}`);
  }
  await calls(count, count + WARM_UP);
  const [cpu, began] = [treeCpu(), performance.now()];
  await calls(0, count);
  return { cpu: (1000 * (treeCpu() - cpu)) / count, wall: (performance.now() - began) / count };
}

async function replCost(program) {
  // As `lake env` sets it. Without it, repl starts `lean` for every command to ask.
  const repl = execa(program, { env: { ...env, LEAN_SYSROOT: toolchain.prefix }, buffer: false });
  const lines = createInterface(repl.stdout)[Symbol.asyncIterator]();
  async function ask(request) {
    repl.stdin.write(`${JSON.stringify(request)}\n\n`);
    let answer = '';
    for (let line; (line = (await lines.next()).value);) answer += line;
    const { env: made, messages = [] } = JSON.parse(answer);
    return made !== undefined && messages.every(({ severity }) => severity !== 'error');
  }
  const timed = async () => (await ask({ cmd: HEADER })) && cost((k) => ask({ cmd: candidate(k), env: 0 }));
  const [each] = await Promise.all([timed().finally(() => repl.stdin.end()), repl]);
  return each;
}

/** The stages of a cycle that run Lean, each in a warm process. */
export async function checker({ repl }) {
  const setting = { path: 'Goal.lean', module: 'Goal', root: folderOf(), toolchain, searchPath: [], options: {} };
  const fileOf = (text) => ({ ...setting, text, dynlibs: [], plugins: [], ownRoots: [], stamp: '', untrusted: false });
  const pool = openChecker({ tools, jobs: 1 });
  const ours = await pool.use(fileOf(HEADER), HEADER.length, (session) =>
    cost(async (k) => isClean(await session.check(candidate(k), 10))),
  );
  await pool.close();

  const gate = openGate({ tools, jobs: 1, report() {} });
  const files = times(100 + WARM_UP, (k) => fileOf(HEADER + easyGoal(k)));
  const targets = [];
  const survey = await cost(async (k) => (targets[k] = (await gate.survey(files[k])).declarations[0]), 100);
  const piece = (k) => ({ file: files[k], target: targets[k], premises: [], ancestors: [] });
  const judge = await cost(
    async (k) => (await gate.proof(piece(k), { helpers: [], fills: [tacticFor(k)] })).kind === 'accepted',
    100,
  );
  await gate.close();

  const theirs = repl && (await replCost(repl));
  const stage = (name, { cpu, wall }) => row(name, cpu, 'ms of CPU', wall, 'ms');
  const ratio = () => row('ours against repl', ours.cpu / theirs.cpu, '× CPU', ours.wall / theirs.wall, '× wall');
  return [
    stage('finding the hole in a file', survey),
    stage('a candidate check', ours),
    ...(theirs ? [stage('the same in repl', theirs), ratio()] : []),
    stage("the gate's verdict", judge),
  ];
}
