import type { LeanEnvironment } from '../environment/index.js';
import { evaluate, type Trials } from '../refute/evaluate.js';
import { print } from '../term/print.js';
import type { Term } from '../term/term.js';

export interface Feature {
  kind: 'number' | 'truth';
  term: Term;
}

/** A Lean term for the list of some features' values, in which truth is 1, and what is false or undecidable 0. */
export function rowTerm(features: Feature[]): string {
  const cell = ({ kind, term }: Feature): string =>
    kind === 'truth' ? `(by first | exact (decide (${print(term)})).toInt | exact 0)` : `((${print(term)} :) : Int)`;
  return `([${features.map(cell).join(', ')}] : List Int)`;
}

/** The values of features over many trials. */
export class Table {
  private constructor(private readonly columns: Map<string, number[]>) {}

  /** Nothing if Lean printed no rows. */
  static read(features: Feature[], printed: string): Table | undefined {
    const rows = [...printed.matchAll(/\[([-\d,\s]+)\]/g)].map((match) => match[1]!.split(',').map(Number));
    const whole = rows.filter((row) => row.length === features.length);
    if (whole.length === 0) return undefined;
    return new Table(new Map(features.map(({ term }, at) => [print(term), whole.map((row) => row[at]!)])));
  }

  static async of(environment: LeanEnvironment, trials: Trials, all: Feature[]): Promise<Table | undefined> {
    const features = [...new Map(all.map((feature) => [print(feature.term), feature])).values()];
    return Table.read(
      features,
      await evaluate(environment, `IO.println (${trials.each('map', trials.concrete(rowTerm(features)))})`),
    );
  }

  column({ term }: Feature): number[] {
    return this.columns.get(print(term))!;
  }

  always(feature: Feature): boolean {
    return this.column(feature).every(Boolean);
  }

  varies(feature: Feature): boolean {
    return new Set(this.column(feature)).size > 1;
  }
}
