import { manyFiles, oneFile, queue } from '../support/goals.js';
import { measure, proving, repeated, row } from '../support/measure.js';

/** What an easy goal costs in all, against one run of plain `lean` on it. */
export async function throughput() {
  const cwd = manyFiles(20);
  let next = 0;
  const lean = await repeated(20, () => measure('lean', [`Goal${next++}.lean`], { cwd }));
  const rows = [row('plain lean on one goal, CPU', lean.cpu, 's')];
  for (const [layout, make] of [
    ['in place', manyFiles],
    ['queue', queue],
  ]) {
    const { cpu, wall, memory } = await proving(200, make(200), ['--write']);
    rows.push(
      row(`200 files, ${layout}: CPU a goal`, cpu / 200, 's'),
      row(`200 files, ${layout}: against plain lean`, cpu / 200 / lean.cpu, '×'),
      row(`200 files, ${layout}: wall`, wall, 's'),
      row(`200 files, ${layout}: peak memory`, memory, 'MB'),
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
      ["the worker's memory", 'ownMemory', 'MB'],
    ]) {
      rows.push(
        row(`30 ${shape}: ${name}`, small[key], unit),
        row(`300 ${shape}: ${name}, against 30`, large[key] / small[key], '×'),
      );
    }
  }
  return rows;
}
