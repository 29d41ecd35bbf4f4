import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { openChecker } from '../../dist/lean/checker/index.js';
import { openGate } from '../../dist/lean/gate/index.js';
import { easyGoal, times } from '../support/goals.js';
import { env, folderOf, machineCpu, row, toolchain, tools } from '../support/measure.js';

const HEADER = 'import Std\n\n';
const [WARM_UP, CHECKS] = [20, 300];
const TACTICS = ['omega', 'simp', 'simp [h]', 'omega', 'omega'];
const tacticFor = (k) => TACTICS[k % TACTICS.length];
const candidate = (k) => easyGoal(k).replace('sorry', tacticFor(k));

/** CPU milliseconds for each call, this process's share included. */
async function cost(work, count = CHECKS) {
  const total = () => machineCpu() + (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
  for (let k = 0; k < WARM_UP; k++) await work(count + k);
  const before = total();
  for (let k = 0; k < count; k++) await work(k);
  return (1000 * (total() - before)) / count;
}

async function replCost(program) {
  const repl = execa(program, { env, buffer: false, reject: false });
  const lines = createInterface(repl.stdout)[Symbol.asyncIterator]();
  async function ask(request) {
    repl.stdin.write(`${JSON.stringify(request)}\n\n`);
    while ((await lines.next()).value);
  }
  await ask({ cmd: HEADER });
  const each = await cost((k) => ask({ cmd: candidate(k), env: 0 }));
  repl.kill();
  return each;
}

/** The stages of a cycle that run Lean, each in a warm process. */
export async function checker({ repl }) {
  const setting = { path: 'Goal.lean', module: 'Goal', root: folderOf(), toolchain, searchPath: [], options: {} };
  const fileOf = (text) => ({ ...setting, text, dynlibs: [], plugins: [], ownRoots: [], stamp: '', untrusted: false });
  const pool = openChecker({ tools, jobs: 1 });
  const ours = await pool.use(fileOf(HEADER), HEADER.length, (session) => cost((k) => session.check(candidate(k), 10)));
  await pool.close();

  const gate = openGate({ tools, jobs: 1, report() {} });
  const files = times(100 + WARM_UP, (k) => fileOf(HEADER + easyGoal(k)));
  const targets = [];
  const survey = await cost(async (k) => (targets[k] = (await gate.survey(files[k])).declarations[0]), 100);
  const piece = (k) => ({ file: files[k], target: targets[k], premises: [], ancestors: [] });
  const judge = await cost((k) => gate.proof(piece(k), { helpers: [], fills: [tacticFor(k)] }), 100);
  await gate.close();

  const theirs = repl && (await replCost(repl));
  return [
    row('finding the hole in a file', survey, 'ms'),
    row('a candidate check', ours, 'ms'),
    ...(theirs ? [row('the same in repl', theirs, 'ms'), row('ours against repl', ours / theirs, '×')] : []),
    row("the gate's verdict", judge, 'ms'),
  ];
}
