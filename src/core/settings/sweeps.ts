import { number, whole } from './types.js';

const YEAR = 365 * 86_400;
const seconds = (min: number): ReturnType<typeof number> => number(min, YEAR, 'a number of seconds');

export const sweepSettings = {
  /** How often a standing swarm is swept. */
  sweepSeconds: seconds(1).default(30),
  /** How long a task in progress, and one in review, must be quiet before a sweep looks at it. */
  progressGraceSeconds: seconds(0).default(15),
  reviewGraceSeconds: seconds(0).default(10),
  /** How long a worker must be gone before its disk counts as gone too. */
  diskGraceSeconds: seconds(0).default(60),
  /** How long one try of a proof may take. */
  probeSeconds: seconds(0.1).default(5),
  /** How long a task that a sweep has paused stays so. */
  decaySeconds: seconds(0).default(300),
  /** How long a task may wait, in review or paused, before that is worth an event. */
  waitingSeconds: seconds(0).default(86_400),
  /** How often the sweeps that read the whole board run. */
  choreSeconds: seconds(0).default(3600),
  keptEvents: whole(1000, 1_000_000_000).default(200_000),
};
