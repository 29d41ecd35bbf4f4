import { attempt } from './attempt.js';
import { claim } from './claim.js';
import { decompose } from './decompose.js';
import { demote } from './demote.js';
import { guarded } from './guard.js';
import { land, landWaiting } from './land.js';
import { plan } from './plan.js';
import { reassemble } from './reassemble.js';
import { release } from './release.js';
import { select } from './select.js';
import type { Services } from './services.js';
import { SWEEP_ACTIVITIES } from './sweeps/index.js';

const ACTIVITIES = {
  plan,
  select,
  claim,
  reassemble,
  attempt,
  decompose,
  demote,
  release,
  land,
  landWaiting,
  ...SWEEP_ACTIVITIES,
};

type Bound<F> = F extends (services: Services, ...request: infer R) => infer A ? (...request: R) => A : never;
export type Activities = { [Name in keyof typeof ACTIVITIES]: Bound<(typeof ACTIVITIES)[Name]> };

export function createActivities(services: Services): Activities {
  const bound = Object.entries(ACTIVITIES).map(([name, activity]) => [
    name,
    guarded<never, unknown>(services, activity),
  ]);
  return Object.fromEntries(bound) as Activities;
}
