import { join } from 'node:path';
import { openBoard } from '../../dist/board/database/open.js';
import { manyFiles, oneFile, queue } from '../support/goals.js';
import { measure, median, proving, repeated, row } from '../support/measure.js';

/** Each stage of a cycle, by the events that begin and end it. */
const STAGES = {
  'from the claim to the attempt': ['task:claimed', 'step:started'],
  'search and gate': ['step:started', 'result:saved'],
  landing: ['result:saved', 'result:landed'],
};

/** The median wall seconds of each stage, over the cycles that a project has had. Several run at once. */
async function stageTimes(root) {
  const board = await openBoard({ stateDir: join(root, '.unsorry'), report() {} });
  const events = await board.selectFrom('events').select(['goal', 'type', 'at']).orderBy('id', 'desc').execute();
  await board.destroy();
  const firsts = (type) => new Map(events.filter((event) => event.type === type).map(({ goal, at }) => [goal, at]));
  return Object.entries(STAGES).map(([stage, types]) => {
    const [began, ended] = types.map(firsts);
    return [stage, median([...ended].map(([goal, at]) => at - began.get(goal))) / 1000];
  });
}

/** What an easy goal costs in all, against one run of plain `lean` on it. */
export async function throughput() {
  const cwd = manyFiles(20);
  let next = 0;
  const lean = await repeated(20, () => measure('lean', [`Goal${next++}.lean`], { cwd }));
  const rows = [row('plain lean on one goal', lean.cpu, 's of CPU', lean.wall, 's', lean.resident, 'MB')];
  for (const [layout, make] of [
    ['in place', manyFiles],
    ['queue', queue],
  ]) {
    const root = make(200);
    const { cpu, wall, memory } = await proving(200, root, ['--write']);
    const against = (name, value, unit, baseline) =>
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
export async function scaling() {
  const rows = [];
  for (const [shape, make] of [
    ['holes in one file', oneFile],
    ['files', manyFiles],
  ]) {
    const [small, large] = [await proving(30, make(30), ['--write']), await proving(300, make(300), ['--write'])];
    for (const [name, key, unit] of [
      ['CPU', 'cpu', 's'],
      ['wall', 'wall', 's'],
      ['peak memory', 'memory', 'MB'],
      ["the worker's memory", 'resident', 'MB'],
    ]) {
      rows.push(
        row(`30 ${shape}: ${name}`, small[key], unit),
        row(`300 ${shape}: ${name}, against 30`, large[key] / small[key], '×'),
      );
    }
  }
  return rows;
}
