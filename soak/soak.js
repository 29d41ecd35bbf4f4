import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { judge } from './judge.js';
import { MUTATIONS } from './product.js';
import { createWorld, Stalled } from './world.js';

function readOptions() {
  const whole = (text) => (/^\d+$/.test(text) ? Number(text) : program.error(`"${text}" is not a whole number.`));
  const program = new Command()
    .option('--seed <n>', 'fixes the order of faults, their targets and their timing', whole, 1)
    .option('--goals <n>', 'goals to prove', whole, 200)
    .option('--faults <n>', 'faults to inject', whole, 50)
    .addOption(
      new Option('--without <guard>', 'patch a guard out of a copy of the build').choices(Object.keys(MUTATIONS)),
    )
    .option('--only <kinds...>', 'inject these kinds of fault alone')
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
  return program.parse().opts();
}

/** Every kind once, then each by its weight, in an order that the seed fixes. */
function deal(kinds, count, random) {
  const shuffled = (names) =>
    names
      .map((name) => [random(), name])
      .sort(([a], [b]) => a - b)
      .map(([, name]) => name);
  const deck = shuffled(Object.keys(kinds));
  const weighted = Object.entries(kinds).flatMap(([name, { weight }]) => Array(weight).fill(name));
  while (deck.length < count) deck.push(...shuffled(weighted.length > 0 ? weighted : deck));
  const hand = shuffled(deck.slice(0, count));
  // Only an agent has a worktree, so those faults come late, when the workers have changed to one.
  const late = hand.filter((name) => kinds[name].needsAgent);
  const rest = hand.filter((name) => !kinds[name].needsAgent);
  const split = Math.max(0, Math.min(rest.length, Math.floor(count / 2)));
  return [...rest.slice(0, split), ...shuffled([...rest.slice(split), ...late])].map((name, at) => ({
    name,
    agent: late.length > 0 && at >= split,
  }));
}

/** The model answers a few more goals before each fault, so that each meets work in flight. */
async function inject(world, kinds, { goals, faults }) {
  const injected = {};
  for (const [at, { name, agent }] of deal(kinds, faults, world.random).entries()) {
    if (agent) await world.fleet.useAgent();
    const share = (step) => Math.floor((goals * step) / (faults + 2));
    await world.until('the swarm to catch up', async () => (await world.proved()) >= share(at - 3));
    await world.fleet.ready();
    world.model.allow(share(at + 1));
    await sleep(world.random() * 1000);
    world.say(`fault ${at + 1}: ${name}, with ${await world.proved()} proved`);
    await kinds[name].inject(world);
    injected[name] = (injected[name] ?? 0) + 1;
  }
  return injected;
}

/** Runs one soak, prints its figures on the last line, and exits 1 on any violation. */
export async function soak({ faults, prepare }) {
  const options = readOptions();
  const kinds = Object.fromEntries(Object.entries(faults).filter(([name]) => options.only?.includes(name) ?? true));
  const began = Date.now();
  const world = await createWorld(options);
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => world.close().finally(() => process.exit(130)));
  let injected = {};
  let verdict;
  try {
    await world.start(await prepare(world));
    const stalls = [];
    try {
      injected = await inject(world, kinds, options);
      world.model.allow(Infinity);
      await world.until('every goal to be proved', () => world.isAtRest());
    } catch (error) {
      if (!(error instanceof Stalled)) throw error;
      stalls.push(error.message);
    }
    verdict = await judge(world);
    verdict.violations.unshift(...stalls);
  } finally {
    await world.close();
  }

  const { violations, figures } = verdict;
  for (const violation of violations) console.log(`violation: ${violation}`);
  if (violations.length > 0) console.log(`The workers' logs and the queue are kept in ${world.folder}.`);
  else rmSync(world.folder, { recursive: true, force: true });
  const count = Object.values(injected).reduce((sum, one) => sum + one, 0);
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(
    JSON.stringify({ seed: options.seed, faults: count, ...figures, violations: violations.length, seconds, injected }),
  );
  process.exit(violations.length > 0 ? 1 : 0);
}
