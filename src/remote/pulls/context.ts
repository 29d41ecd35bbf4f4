import type { Target } from '../../layout/landing.js';
import type { GitHub } from '../github/index.js';
import type { Mirror } from '../mirror.js';
import type { View } from '../view.js';

/** What work on pull requests needs. */
export interface PullRequestContext extends Target {
  mirror: Mirror;
  view: View;
  github: GitHub;
  autoMerge: boolean;
  /** How long GitHub is given to work out whether a pull request can be merged, before it is asked again. */
  pauseMs: number;
}
