import { join } from 'node:path';
import { openBoard } from '../../src/board/database/open.js';
import { manyFiles, oneFile, queue } from '../support/goals.js';
import { measure, median, proving, repeated } from '../support/measure.js';
import { row, type Row } from '../support/suite.js';

/** Each stage of a cycle, by the events that begin and end it. */
const STAGES: Record<string, [begins: string, ends: string]> = {
  'from the claim to the attempt': ['task:claimed', 'step:started'],
  'search and gate': ['step:started', 'result:saved'],
  landing: ['result:saved', 'result:landed'],
};

/** The median wall seconds of each stage, over the cycles that a project has had. Several run at once. */
async function stageTimes(root: string): Promise<[string, number][]> {
  const board = await openBoard({ stateDir: join(root, '.unsorry'), databaseUrl: undefined, report() {} });
  const events = await board.selectFrom('events').select(['goal', 'type', 'at']).orderBy('id', 'desc').execute();
  await board.destroy();
  const firsts = (type: string): Map<string | null, number> =>
    new Map(events.filter((event) => event.type === type).map(({ goal, at }) => [goal, at]));
  return Object.entries(STAGES).map(([stage, [begins, ends]]) => {
    const [began, ended] = [firsts(begins), firsts(ends)];
    return [stage, median([...ended].map(([goal, at]) => at - began.get(goal)!)) / 1000];
  });
}

/** What an easy goal costs in all, against one run of plain `lean` on it. */
export async function throughput(): Promise<Row[]> {
  const cwd = manyFiles(20);
  let next = 0;
  const lean = await repeated(20, () => measure('lean', [`Goal${next++}.lean`], { cwd }));
  const rows = [row('plain lean on one goal', lean.cpu, 's of CPU', lean.wall, 's', lean.resident, 'MB')];
  for (const [layout, make] of [
    ['in place', manyFiles],
    ['queue', queue],
  ] as const) {
    const root = make(200);
    const { cpu, wall, memory } = await proving(200, root, ['--write']);
    const against = (name: string, value: number, unit: string, baseline: number): Row =>
      row(`200 files, ${layout}: ${name}`, value, unit, value / baseline, '×');
    rows.push(
      against('CPU a goal', cpu / 200, 's', lean.cpu),
      against('wall a goal', wall / 200, 's', lean.wall),
      against('peak memory', memory, 'MB', lean.resident),
      ...(await stageTimes(root)).map(([stage, seconds]) => against(stage, seconds, 's', lean.wall)),
    );
  }
  return rows;
}

/** Ten times the goals, in one file and in many. */
export async function scaling(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [shape, make] of [
    ['holes in one file', oneFile],
    ['files', manyFiles],
  ] as const) {
    const [small, large] = [await proving(30, make(30), ['--write']), await proving(300, make(300), ['--write'])];
    for (const [name, key, unit] of [
      ['CPU', 'cpu', 's'],
      ['wall', 'wall', 's'],
      ['peak memory', 'memory', 'MB'],
      ["the worker's memory", 'resident', 'MB'],
    ] as const) {
      rows.push(
        row(`30 ${shape}: ${name}`, small[key], unit),
        row(`300 ${shape}: ${name}, against 30`, large[key] / small[key], '×'),
      );
    }
  }
  return rows;
}
