import type { IndexRow } from '../environment/requests.js';

/** The parts of a row, in order. */
export const [CONCLUSION, CONTEXT, SHAPES, TYPES, PREMISES] = [0, 1, 2, 3, 4];
const PARTS = 5;

/** The premises of one module, in the order of its source. A library has too many for an object each. */
export interface PremiseTable {
  names: string[];
  hashes: Uint32Array;
  /** 1 where the proof has a hole. */
  open: Uint8Array;
  /** Where each part of each row starts in `features`, and then where the last ends. */
  starts: Uint32Array;
  features: Uint32Array;
}

export function tableOf(rows: IndexRow[]): PremiseTable {
  const parts = rows.flatMap(([, , , ...lists]) => lists);
  const starts = new Uint32Array(parts.length + 1);
  parts.forEach((part, at) => (starts[at + 1] = starts[at]! + part.length));
  return {
    names: rows.map(([name]) => name),
    hashes: Uint32Array.from(rows, ([, hash]) => hash),
    open: Uint8Array.from(rows, ([, , open]) => Number(open)),
    starts,
    features: Uint32Array.from(parts.flat()),
  };
}

/** The hashes in some adjacent parts of a row. */
export function partOf({ starts, features }: PremiseTable, row: number, first: number, last = first): Uint32Array {
  return features.subarray(starts[row * PARTS + first], starts[row * PARTS + last + 1]);
}

export const sizeOf = ({ starts }: PremiseTable, row: number, part: number): number =>
  starts[row * PARTS + part + 1]! - starts[row * PARTS + part]!;

/** The sum of a weight over one part of a row. `weights` is indexed by the low bits of a hash. */
export function weigh({ starts, features }: PremiseTable, row: number, part: number, weights: Float32Array): number {
  const mask = weights.length - 1;
  let sum = 0;
  for (let at = starts[row * PARTS + part]!, end = starts[row * PARTS + part + 1]!; at < end; at++)
    sum += weights[features[at]! & mask]!;
  return sum;
}
