import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { MUTATIONS } from './build.js';
import type { Fault } from './faults.js';
import { judge, type Verdict } from './judge.js';
import { createTestbed, type Testbed, type TestbedOptions } from './testbed.js';
import { Stalled } from './wait.js';
import { startWorld, type Deployment, type World } from './world.js';

type Faults = Record<string, Fault>;
/** How many times each kind of fault was injected. */
type Counts = Record<string, number>;

export interface Scenario extends Deployment {
  faults: Faults;
}

interface Options extends TestbedOptions {
  faults: number;
  only?: string[];
}

function readOptions(): Options {
  const whole = (text: string): number =>
    /^\d+$/.test(text) ? Number(text) : program.error(`"${text}" is not a whole number.`);
  const program: Command = new Command()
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
function schedule(kinds: Faults, count: number, random: () => number): { name: string; agent: boolean }[] {
  const shuffled = (names: string[]): string[] =>
    names
      .map((name) => [random(), name] as const)
      .sort(([a], [b]) => a - b)
      .map(([, name]) => name);
  const deck = shuffled(Object.keys(kinds));
  const weighted = Object.entries(kinds).flatMap(([name, { weight }]) => Array<string>(weight).fill(name));
  while (deck.length < count) deck.push(...shuffled(weighted.length > 0 ? weighted : deck));
  const hand = shuffled(deck.slice(0, count));
  // Only an agent has a worktree, so those faults come late, when the workers have changed to one.
  const late = hand.filter((name) => kinds[name]!.needsAgent);
  const rest = hand.filter((name) => !kinds[name]!.needsAgent);
  const split = Math.max(0, Math.min(rest.length, Math.floor(count / 2)));
  return [...rest.slice(0, split), ...shuffled([...rest.slice(split), ...late])].map((name, at) => ({
    name,
    agent: late.length > 0 && at >= split,
  }));
}

/** The model answers a few more goals before each fault, so that each meets work in flight. */
async function inject(world: World, kinds: Faults, { goals, faults }: Options): Promise<Counts> {
  const injected: Counts = {};
  for (const [at, { name, agent }] of schedule(kinds, faults, world.random).entries()) {
    if (agent) await world.fleet.useAgent();
    const share = (step: number): number => Math.floor((goals * step) / (faults + 2));
    await world.until('the swarm to catch up', async () => (await world.proved()) >= share(at - 3));
    await world.fleet.ready();
    world.model.allow(share(at + 1));
    await sleep(world.random() * 1000);
    world.log(`fault ${at + 1}: ${name}, with ${await world.proved()} proved`);
    await kinds[name]!.inject(world);
    injected[name] = (injected[name] ?? 0) + 1;
  }
  return injected;
}

/** Runs one soak, prints its figures on the last line, and exits 1 on any violation. */
export async function soak(prepare: (testbed: Testbed) => Promise<Scenario>): Promise<never> {
  const options = readOptions();
  const began = Date.now();
  const testbed = await createTestbed(options);
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => testbed.close().finally(() => process.exit(130)));
  let injected: Counts = {};
  let verdict: Verdict;
  try {
    const { faults, ...deployment } = await prepare(testbed);
    const kinds = Object.fromEntries(Object.entries(faults).filter(([name]) => options.only?.includes(name) ?? true));
    const world = await startWorld(testbed, deployment);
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
    await testbed.close();
  }

  const { violations, figures } = verdict;
  for (const violation of violations) console.log(`violation: ${violation}`);
  if (violations.length > 0) console.log(`The workers' logs and the queue are kept in ${testbed.folder}.`);
  else rmSync(testbed.folder, { recursive: true, force: true });
  const count = Object.values(injected).reduce((sum, one) => sum + one, 0);
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(
    JSON.stringify({ seed: options.seed, faults: count, ...figures, violations: violations.length, seconds, injected }),
  );
  process.exit(violations.length > 0 ? 1 : 0);
}
