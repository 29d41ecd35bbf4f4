// Two workers that share one folder and its SQLite board, under every fault of one machine.
import { FAULTS } from './faults.js';
import { soak } from './soak.js';

await soak({
  faults: FAULTS,
  prepare: async (world) => ({ folders: [world.queue, world.queue], gitDir: `${world.queue}/.unsorry/repo`, env: {} }),
});
