import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { GoalReport, Report } from '../../src/run/report.js';
import { folderOf, measure, proving, unsorry } from '../support/measure.js';
import { row, type Options, type Row } from '../support/suite.js';

const STANDARD = new Set(['propext', 'Classical.choice', 'Quot.sound']);
const PEERS = ['try?', 'grind'];
const PEER_SECONDS = 10;
const limit = pLimit(availableParallelism());

/** Plain `lean` accepts the text, and the declaration rests on the standard axioms alone. */
async function accepted(text: string, declaration: string, seconds: number): Promise<boolean> {
  const input = `${text}\n#print axioms ${declaration}\n`;
  const { exitCode, stdout } = await measure('sh', ['-c', `ulimit -t ${seconds}; exec lean --stdin`], {
    input,
    timeout: seconds * 6000,
  });
  const axioms = /(?:depends on axioms: \[([^\]]*)\]|does not depend on any axioms)\s*$/.exec(stdout);
  return exitCode === 0 && axioms !== null && (axioms[1]?.split(/,\s*/) ?? []).every((axiom) => STANDARD.has(axiom));
}

async function counts(name: string, goals: GoalReport[], test: (goal: GoalReport) => Promise<boolean>): Promise<Row[]> {
  const verdicts = await Promise.all(goals.map((goal) => limit(() => test(goal))));
  const closed = goals.filter((_, index) => verdicts[index]);
  const source = (goal: GoalReport): string => goal.file.split('/')[0]!;
  const of = (some: GoalReport[], wanted: string): number => some.filter((goal) => source(goal) === wanted).length;
  const bySource = [...new Set(goals.map(source))].map((one) =>
    row(`${name}: ${one}`, of(closed, one), `of ${of(goals, one)}`),
  );
  // Every third file of each source, by name, is kept from whoever works on the prover.
  const place = (goal: GoalReport): number =>
    goals.filter((other) => source(other) === source(goal) && other.file <= goal.file).length;
  const aside = goals.filter((goal) => place(goal) % 3 === 0);
  return [
    row(`${name}: closed`, closed.length, `of ${goals.length}`),
    ...bySource,
    row(`${name}: the third set aside`, aside.filter((goal) => closed.includes(goal)).length, `of ${aside.length}`),
  ];
}

/** The keyless prover on a folder of one-goal files, in subfolders by source, beside Lean's own tactics. */
export async function statements({ statements: folder, budgets, peers }: Options): Promise<Row[]> {
  if (!folder) return [row('skipped: give --statements FOLDER', 0, '')];
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.lean'));
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
  const rows: Row[] = [];
  let goals: GoalReport[] | undefined;
  for (const budget of budgets.match(/[\d.]+/g) ?? []) {
    const copy = folderOf(files);
    const { report, cpu, memory } = await proving(undefined, copy, ['--write', '--budget', budget]);
    goals = report.goals;
    const holds = async ({ file, declaration, outcome }: GoalReport): Promise<boolean> => {
      if (outcome !== 'proved') return false;
      if (await accepted(readFileSync(join(copy, file), 'utf8'), declaration, 60)) return true;
      throw new Error(`Plain lean does not accept the proof that was written in ${file}.`);
    };
    const name = `--budget ${budget}`;
    rows.push(
      ...(await counts(name, goals, holds)),
      row(`${name}: refuted`, goals.filter((goal) => goal.outcome === 'refuted').length, ''),
      row(`${name}: CPU a goal`, cpu / goals.length, 's'),
      row(`${name}: peak memory`, memory, 'MB'),
    );
  }
  goals ??= (JSON.parse((await unsorry(['status', folderOf(files), '--json'])).stdout) as Report).goals;
  for (const tactic of peers ? PEERS : []) {
    const closes = ({ file, declaration }: GoalReport): Promise<boolean> =>
      accepted(files[file]!.replace(/(?:\bby\s+)?sorry\s*$/, `by ${tactic}`), declaration, PEER_SECONDS);
    rows.push(...(await counts(tactic, goals, closes)));
  }
  return rows;
}
