// Two workers that share one folder and its SQLite board, under every fault of one machine.
import { FAULTS } from './faults.js';
import { soak } from './soak.js';

await soak(async ({ queue }) => ({
  folders: [queue, queue],
  env: {},
  gitDir: `${queue}/.unsorry/repo`,
  publishes: '*" fast-import "* | *" diff-tree "*',
  faults: FAULTS,
}));
