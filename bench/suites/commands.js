import { join } from 'node:path';
import { easyGoal, manyFiles, queue, times } from '../support/goals.js';
import { folderOf, measure, proving, repeated, row, unsorry } from '../support/measure.js';

/** The wall time of each command, as a user waits for it. */
export async function commands() {
  const node = await repeated(9, () => measure(process.execPath, ['-e', '']));
  const rows = [row('bare node', node.wall, 's')];
  const time = async (name, args, count = 5) => {
    const { wall } = await repeated(count, async () => {
      const ran = await unsorry(args);
      if (ran.exitCode !== 0) throw new Error(`unsorry ${args.join(' ')} failed:\n${ran.stderr}${ran.stdout}`);
      return ran;
    });
    rows.push(row(`${name}, more than bare node`, wall - node.wall, 's'));
  };
  await time('--help', ['--help'], 9);

  let proved;
  const toDiff = await repeated(3, async () => {
    proved = manyFiles(1);
    const [run, diff] = [await proving(1, proved), await unsorry(['diff', proved])];
    return { wall: run.wall + diff.wall, cpu: run.cpu + diff.cpu };
  });
  rows.push(row('one easy goal, from run to diff', toDiff.wall, 's'));
  await time('apply, one proof', ['apply', proved], 1);
  const pair = folderOf({ 'Goal.lean': easyGoal(0), 'Reply.lean': easyGoal(0).replace('sorry', 'omega') });
  await time('check', ['check', join(pair, 'Goal.lean'), join(pair, 'Reply.lean')], 3);

  const big = queue(5000);
  await time('validate, 5,000 goals', ['validate', big]);
  await time('the first status, queue of 5,000', ['status', big], 1);
  await time('status, queue of 5,000', ['status', big]);
  await time('candidates, queue of 5,000', ['candidates', big]);
  await time('validate, 5,000 goals, with the swarm’s state', ['validate', big]);
  await time('report, queue of 5,000', ['report', big], 1);

  const file = (f) => [`File${f}.lean`, times(100, (k) => easyGoal(100 * f + k)).join('\n')];
  const project = folderOf(Object.fromEntries(times(50, file)));
  await time('the first status, project of 5,000 holes', ['status', project], 1);
  await time('status, project of 5,000 holes', ['status', project]);
  return rows;
}
