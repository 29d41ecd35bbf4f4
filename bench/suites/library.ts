import { parseHeader } from '../../src/core/leanText/header.js';
import { blanked, importsOf, librarySource } from '../support/blank.js';
import { folderOf, measure, proving } from '../support/measure.js';
import { row, type Options, type Row } from '../support/suite.js';

const MODULES = [
  'Array.Lex.Lemmas',
  'Array.Nat',
  'Int.Bitwise.Lemmas',
  'Iterators.Lemmas.Consumers.Monadic.Collect',
  'Range.Polymorphic.Basic',
  'String.Termination',
  'Vector.Erase',
]
  .map((name) => `Init.Data.${name}`)
  .join();
const TACTICS = [
  'Init.Omega',
  'Init.Grind.Tactics',
  'Init.ByCases',
  'Init.RCases',
  'Init.Ext',
  'Init.Simproc',
  'Init.Grind',
];

/** A module with no proofs, which imports those of the core tactics that do not bring its own theorems with them. */
function exercise(module: string): string {
  const text = blanked(librarySource(module));
  const { end } = parseHeader(text);
  const added = TACTICS.filter((tactics) => !importsOf(tactics, librarySource).has(module)).map(
    (tactics) => `\nimport ${tactics}`,
  );
  return `${text.slice(0, end)}${added.join('')}\n${text.slice(end)}`;
}

/** Files of Lean's own library, whose theorems build on each other, with every proof blanked. */
export async function library({ modules = MODULES, budgets }: Options): Promise<Row[]> {
  const rows: Row[] = [];
  for (const module of modules.split(',')) {
    const cwd = folderOf({ 'Exercise.lean': exercise(module) });
    const warnings = async (): Promise<number> => {
      const { exitCode, stdout } = await measure('lean', ['Exercise.lean'], { cwd });
      if (exitCode !== 0) throw new Error(`${module} does not compile:\n${stdout.slice(0, 2000)}`);
      return stdout.match(/declaration uses .sorry/g)?.length ?? 0;
    };
    const before = await warnings();
    const { report, cpu } = await proving(undefined, cwd, ['--write', '--budget', budgets.split(',')[0]!]);
    const count = (outcome: string): number => report.goals.filter((goal) => goal.outcome === outcome).length;
    rows.push(
      row(`${module}: proved`, count('proved'), `of ${report.goals.length}`),
      row(`${module}: conditional`, count('conditional'), ''),
      row(`${module}: the fall in Lean's sorry warnings`, before - (await warnings()), ''),
      row(`${module}: CPU a goal`, cpu / report.goals.length, 's'),
    );
  }
  return rows;
}
