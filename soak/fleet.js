import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import pidtree from 'pidtree';
import which from 'which';

const AGENT = fileURLToPath(new URL('agent.js', import.meta.url));

/** A process's name and start time, which tells it from a later one with its id. Nothing once it has ended. */
function inspect(pid) {
  try {
    const [, name, rest] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    const fields = rest.split(' ');
    return fields[0] === 'Z' ? undefined : { pid, name, began: fields[19] };
  } catch {
    return undefined;
  }
}

/** A git that, once a trap is set, kills the worker just before or just after the command that publishes a commit. */
function installGit(folder, verb) {
  const [git, mv] = ['git', 'mv'].map((name) => which.sync(name));
  const sprung = (side) => `[ -e '${folder}/${side}' ] && '${mv}' '${folder}/${side}' '${folder}/sprung' 2>/dev/null`;
  const script = `#!/bin/sh
case " $* " in ${verb})
  if ${sprung('before')}; then kill -9 $PPID; exit 1; fi
  if ${sprung('after')}; then '${git}' "$@"; kill -9 $PPID; exit 1; fi
esac
exec '${git}' "$@"
`;
  mkdirSync(folder);
  writeFileSync(join(folder, 'git'), script, { mode: 0o755 });
}

/** The workers, each started again when it ends, as a supervisor would. */
export function startFleet(world, { folders, publishes = '*" fast-import "*' }) {
  const traps = join(world.folder, 'bin');
  installGit(traps, publishes);
  const seen = new Map();
  let provider = 'openai';
  let closing = false;

  function launch(worker) {
    const env = {
      ...world.env,
      PATH: [traps, world.env.PATH].join(delimiter),
      UNSORRY_COMMAND: `'${process.execPath}' '${AGENT}'`,
    };
    const args = [world.product.bin, 'worker', worker.folder, '--provider', provider, '--budget', '0', '--jobs', '1'];
    const child = execa(process.execPath, args, {
      env,
      extendEnv: false,
      reject: false,
      buffer: false,
      stdin: 'ignore',
    });
    Object.assign(worker, { child, id: undefined, held: false });
    child.stderr.on('data', (chunk) => {
      appendFileSync(join(world.folder, `worker-${worker.number}.log`), chunk);
      if (worker.child === child) worker.id ??= /"worker":"([^"]+)"/.exec(chunk)?.[1];
    });
    void child.then(({ exitCode }) => {
      if (worker.child !== child || worker.held || closing) return;
      if (exitCode !== undefined) fleet.exits++;
      launch(worker);
    });
  }

  const fleet = {
    workers: folders.map((folder, number) => ({ folder, number })),
    traps,
    /** How many times a worker has ended of its own accord. */
    exits: 0,
    ready: () => world.until('the workers to start', () => fleet.workers.every((worker) => worker.id)),
    /** A worker's processes. They are remembered, so that any which outlives it is found. */
    async family(worker) {
      const pids = await pidtree(worker.child.pid).catch(() => []);
      const processes = pids.map(inspect).filter(Boolean);
      for (const one of processes) seen.set(one.pid, one);
      return processes;
    },
    async restart(worker, signal, meanwhile = () => {}) {
      await fleet.family(worker);
      Object.assign(worker, { held: true, id: undefined });
      process.kill(worker.child.pid, signal);
      await worker.child;
      await meanwhile();
      if (!closing) launch(worker);
    },
    async useAgent() {
      if (provider === 'command') return;
      await fleet.ready();
      provider = 'command';
      await Promise.all(fleet.workers.map((worker) => fleet.restart(worker, 'SIGKILL')));
    },
    async stop(signal) {
      closing = true;
      await Promise.all(fleet.workers.map(fleet.family));
      for (const { child } of fleet.workers)
        if (child.exitCode === null && child.signalCode === null) process.kill(child.pid, signal);
      await Promise.all(fleet.workers.map(({ child }) => child));
    },
    survivors: () => [...seen.values()].filter(({ pid, began }) => inspect(pid)?.began === began),
  };
  fleet.workers.forEach(launch);
  return fleet;
}
