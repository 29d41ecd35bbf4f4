import { join } from 'node:path';
import { easyGoal, manyFiles, queue, times } from '../support/goals.js';
import { folderOf, measure, proving, repeated, unsorry } from '../support/measure.js';
import { row, type Row } from '../support/suite.js';

function holes(count: number): string {
  const all = times(count, easyGoal);
  const file = (f: number): [string, string] => [`File${f}.lean`, all.slice(100 * f, 100 * f + 100).join('\n')];
  return folderOf(Object.fromEntries(times(Math.ceil(count / 100), file)));
}

const LAYOUTS = { queue, project: holes };
const SIZES = [5, 5000];

/** Each command as a user waits for it: its wall time over bare node's, and its time and memory against node's. */
export async function commands(): Promise<Row[]> {
  const node = await repeated(9, () => measure(process.execPath, ['-e', '']));
  const rows = [row('bare node', node.wall, 's', node.cpu, 's of CPU', node.resident, 'MB')];
  async function time(name: string, args: string[], count = 3): Promise<void> {
    const { wall, cpu, resident } = await repeated(count, async () => {
      const ran = await unsorry(args);
      if (ran.exitCode !== 0) throw new Error(`unsorry ${args.join(' ')} failed:\n${ran.stderr}${ran.stdout}`);
      return ran;
    });
    const ratios = [wall / node.wall, '× wall', cpu / node.cpu, '× CPU', resident / node.resident, '× memory'];
    rows.push(row(name, wall - node.wall, 's more', ...ratios));
  }

  await time('--help', ['--help'], 9);
  const pair = folderOf({ 'Goal.lean': easyGoal(0), 'Reply.lean': easyGoal(0).replace('sorry', 'omega') });
  await time('check', ['check', join(pair, 'Goal.lean'), join(pair, 'Reply.lean')]);
  await time('doctor', ['doctor', pair], 1);
  const fresh = folderOf();
  await time('init', ['init', fresh], 1);
  await time('add, one goal', ['add', join(pair, 'Goal.lean'), fresh], 1);

  for (const [layout, make] of Object.entries({ queue, project: manyFiles })) {
    let proved = '';
    const toDiff = await repeated(3, async () => {
      proved = make(1);
      const [run, diff] = [await proving(1, proved), await unsorry(['diff', proved])];
      return { ...run, wall: run.wall + diff.wall, cpu: run.cpu + diff.cpu };
    });
    rows.push(row(`${layout} of 1: from run to diff`, toDiff.wall, 's', toDiff.cpu, 's of CPU'));
    await time(`${layout} of 1: apply its proof`, ['apply', proved], 1);
  }

  for (const [layout, make] of Object.entries(LAYOUTS)) {
    for (const size of SIZES) {
      const root = make(size);
      const on = (args: string[], count?: number, name = args[0]): Promise<void> =>
        time(`${layout} of ${size}: ${name}`, [...args, root], count);
      if (layout === 'queue') await on(['validate'], 3, 'validate, with no state');
      await on(['status'], 1, 'the first status');
      await on(['status'], 5);
      for (const command of ['candidates', 'diff', 'events']) await on([command]);
      await on(['lessons', 'goal_1']);
      await on(['run', '--dry-run'], 3, 'run --dry-run');
      for (const args of [['pause', 'goal_1'], ['resume', 'goal_1'], ['sweep'], ['report']]) await on(args, 1);
      if (layout === 'queue') await on(['validate']);
      folderOf({ [layout === 'queue' ? 'goals/goal-0.lean' : 'More.lean']: easyGoal(size) }, root);
      await on(['status'], 1, 'status after an edit');
    }
  }
  return rows;
}
