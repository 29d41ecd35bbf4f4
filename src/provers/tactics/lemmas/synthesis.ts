import { tuples } from '../algebra/types.js';
import { rewrite, type Term } from '../term/term.js';
import type { Component, Value } from './components.js';

/** An expression, with its value on each trial. */
export interface Sampled {
  term: Term;
  type: string;
  values: Value[];
}

const MAX_CALLS = 3;
const MAX_KEPT = 400;

function isSame(a: Value, b: Value): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b;
  return a.length === b.length && a.every((item, at) => isSame(item, b[at]!));
}

/** The ways to share a total among some places. */
function shares(total: number, places: number): number[][] {
  const each = Array.from({ length: total + 1 }, (_, share) => share);
  return [...tuples(Array<number[]>(places).fill(each))].filter((some) => some.reduce((a, b) => a + b) === total);
}

/** The expression with the fewest calls that has the wanted value on every trial. */
export function synthesise(
  inputs: Sampled[],
  components: Component[],
  wanted: Omit<Sampled, 'term'>,
): Term | undefined {
  const bySize = [inputs];
  const seen = new Set(inputs.map(({ type, values }) => type + JSON.stringify(values)));
  for (let calls = 1; calls <= MAX_CALLS; calls++) {
    const kept: Sampled[] = [];
    for (const { term, takes, gives, run } of components) {
      if (calls === MAX_CALLS && gives !== wanted.type) continue;
      for (const sizes of shares(calls - 1, takes.length)) {
        for (const args of tuples(takes.map((type, at) => bySize[sizes[at]!]!.filter((one) => one.type === type)))) {
          const valueAt = (trial: number): Value => run(...(args.map(({ values }) => values[trial]) as never[]));
          const whole = (): Term =>
            rewrite(term, ({ head, form }) =>
              form === 'name' && head.length === 1 ? args['abc'.indexOf(head)]?.term : undefined,
            );
          if (gives === wanted.type && wanted.values.every((value, trial) => isSame(value, valueAt(trial))))
            return whole();
          if (calls === MAX_CALLS || kept.length > MAX_KEPT) continue;
          const values = wanted.values.map((_, trial) => valueAt(trial));
          const key = gives + JSON.stringify(values);
          if (!seen.has(key)) kept.push({ term: whole(), type: gives, values });
          seen.add(key);
        }
      }
    }
    bySize.push(kept);
  }
  return undefined;
}
