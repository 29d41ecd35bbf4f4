import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, existsSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { startFleet } from './fleet.js';
import { goalId, startModel, statement } from './model.js';
import { copyProduct } from './product.js';
import { startTemporal } from './temporal.js';

export class Stalled extends Error {}

/** With no goal proved for this long, whatever is being waited for is not coming. */
const PATIENCE_MS = 180_000;

/** Graces far shorter than a step's retry, so that sweeps often suspect tasks which are alive. */
const SETTINGS = {
  UNSORRY_LEASE_SECONDS: '3',
  UNSORRY_SWEEP_SECONDS: '3',
  UNSORRY_PROGRESS_GRACE_SECONDS: '3',
  UNSORRY_REVIEW_GRACE_SECONDS: '3',
  UNSORRY_DISK_GRACE_SECONDS: '3',
  UNSORRY_DECAY_SECONDS: '3',
  UNSORRY_DRAIN_SECONDS: '1',
  UNSORRY_CYCLES: '4',
  UNSORRY_MODEL: 'loopback',
};
const OWN_SETTINGS = /^(?:UNSORRY_(?!CACHE)|TEMPORAL_|OPENAI_|ANTHROPIC_|GIT_|GITHUB_|GH_)|_PROXY$/i;

function seeded(seed) {
  let draws = 0;
  return () => createHash('sha256').update(`${seed}/${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

/** A queue of easy goals in a scratch folder, a Temporal server and a model. `start` adds the workers. */
export async function createWorld({ seed, goals, without }) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'unsorry-soak-')));
  const product = copyProduct(join(folder, 'product'), without);
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_SETTINGS.test(name)));
  const { findTools } = await product.load('tools/find.js');
  const temporal = await startTemporal(
    await findTools({ env: inherited, sandbox: true, report: console.error }).temporal(),
    folder,
  );
  const model = await startModel();
  const began = Date.now();
  const random = seeded(seed);

  const world = {
    folder,
    product,
    temporal,
    model,
    random,
    queue: join(folder, 'queue'),
    goals: Array.from({ length: goals }, (_, index) => goalId(index + 1)),
    env: { ...inherited, ...SETTINGS, TEMPORAL_ADDRESS: temporal.address, OPENAI_BASE_URL: model.url },
    closers: [temporal.kill, model.close],
    /** Each worker that was killed, with a goal that it was running. */
    kills: [],
    /** The spans in which an outside agent held a goal. */
    outsideClaims: [],
    pick: (items) => items[Math.floor(random() * items.length)],
    say: (line) => console.error(`${String(Math.round((Date.now() - began) / 1000)).padStart(4)} s  ${line}`),
    unsorry: (...args) => execa(process.execPath, [product.bin, ...args], { env: world.env, extendEnv: false }),

    async start({ env, gitDir, ...layout }) {
      Object.assign(world.env, env);
      world.gitDir = gitDir;
      const { openBoard } = await product.load('board/database/open.js');
      const place = { stateDir: join(layout.folders[0], '.unsorry'), databaseUrl: env.UNSORRY_DATABASE_URL };
      world.fleet = startFleet(world, layout);
      world.closers.push(() => world.fleet.stop('SIGKILL'));
      await world.fleet.ready();
      world.board = await openBoard({ ...place, report: world.say });
      world.closers.push(() => world.board.destroy());
    },
    tasks: () => world.board.selectFrom('tasks').selectAll().where('state', '!=', 'done').orderBy('goal').execute(),
    proved: async () =>
      (await world.board.selectFrom('goals').select('id').where('outcome', '=', 'proved').execute()).length,
    worktrees: () =>
      [...new Set(world.fleet.workers.map((worker) => join(worker.folder, '.unsorry/work')))]
        .filter((work) => existsSync(work))
        .flatMap((work) => readdirSync(work).map((name) => join(work, name))),
    isAtRest: async () =>
      (await world.proved()) === world.goals.length &&
      (await world.tasks()).every(({ state }) => state === 'todo') &&
      world.worktrees().length === 0,

    /** Polls until `probe` gives something. */
    async until(what, probe) {
      for (let [proved, since] = [-1, Date.now()]; Date.now() - since < PATIENCE_MS; await sleep(200)) {
        const found = await probe();
        if (found) return found;
        const now = world.board ? await world.proved() : -1;
        if (now > proved) [proved, since] = [now, Date.now()];
      }
      throw new Stalled(`Nothing was proved in ${PATIENCE_MS / 1000} s of waiting for ${what}.`);
    },
    async close() {
      for (const closer of world.closers.splice(0).reverse()) await closer();
    },
  };

  const source = join(folder, 'Goals.lean');
  writeFileSync(source, world.goals.map((_, index) => `${statement(index + 1)}\n  sorry\n`).join('\n'));
  await world.unsorry('init', world.queue);
  await world.unsorry('add', source, world.queue);
  return world;
}
