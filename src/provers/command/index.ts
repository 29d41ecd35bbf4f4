import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Ledger } from '../../core/spending.js';
import type { Environment } from '../../core/settings/index.js';
import type { Gate } from '../../lean/gate.js';
import type { Command } from '../../tools/tether.js';
import type { Tools } from '../../tools/tools.js';
import { askingProver } from '../model/ladder.js';
import { openLibrary, type Library } from '../library.js';
import type { CommandSettings } from '../model/settings.js';
import { promptText, type Source } from '../model/source.js';
import type { Prover } from '../prover.js';
import { confinedEnv, programPaths } from './confine.js';
import { relayLean } from './leanRelay.js';
import { answerFrom } from './outcome.js';
import { invocation } from './presets.js';
import { runAgent, type Ran } from './run.js';
import { binOf, installLean, leanFor, makeWorktree, readEdit } from './worktree.js';

interface Dependencies {
  settings: CommandSettings;
  gate: Gate;
  tactics: Prover;
  ledger: Ledger;
  library?: Library;
  tools: Tools;
  env: Environment;
  /** Goals are strangers' text, so the agent runs in the sandbox, without the user's files or other keys. */
  confined: boolean;
  report(line: string): void;
}

/** These would lead the agent to the user's repository, or to the swarm's own services. */
const WITHHELD = /^(?:GIT_|TEMPORAL_|(?:UNSORRY_DATABASE_URL|UNSORRY_REMOTE|GITHUB_TOKEN|PGPASSWORD|OLDPWD)$)/;

/** Proves with a coding agent of the user's choice, which works on a copy of the goal's file. */
export function commandProver(dependencies: Dependencies): Prover {
  const { settings, tools, env, confined, library = openLibrary() } = dependencies;

  async function runConfined(agent: Command, lean: Command, run: (agent: Command) => Promise<Ran>): Promise<Ran> {
    const worktree = agent.cwd!;
    // A socket's path must be short, so it cannot lie in the worktree.
    const home = await mkdtemp(join(tmpdir(), 'unsorry-'));
    const ended = new AbortController();
    try {
      await installLean(worktree, await relayLean(lean, join(home, 'lean'), ended.signal));
      // Sweeps run git on this repository, so the agent may not change its configuration.
      const readable = [join(worktree, '.git'), ...(await programPaths(env, settings, binOf(worktree)))];
      const command = {
        ...agent,
        file: '/usr/bin/env',
        args: [agent.file, ...agent.args],
        env: { ...agent.env, HOME: home, TMPDIR: home },
      };
      return await run((await tools.sandbox())(command, { readable, writable: [worktree, home], network: true }));
    } finally {
      ended.abort();
      await rm(home, { recursive: true, force: true });
    }
  }

  const call: Source['call'] = async ({ assignment, prompt }) => {
    const { goal, piece, effort, signal } = assignment;
    const preset = invocation(settings.command, settings.model, effort, confined);
    await makeWorktree(assignment.worktree, piece.file, await library(piece.file), env.PATH);
    const cwd = await realpath(assignment.worktree);
    const lean = await leanFor(tools, cwd, piece.file, !preset.confines);
    const inherited = confined
      ? confinedEnv(env, settings, preset)
      : Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD.test(name)));
    const task = { UNSORRY_GOAL: goal, UNSORRY_FILE: piece.file.path, UNSORRY_EFFORT: effort };
    const PATH = [binOf(cwd), env.PATH].join(delimiter);
    const agent = { file: preset.file, args: preset.args, cwd, env: { ...inherited, ...task, PWD: cwd, PATH } };
    const run = (command: Command): Promise<Ran> =>
      runAgent(command, promptText(prompt), settings.deadlineSeconds, signal);
    const ran = await (confined ? runConfined(agent, lean, run) : installLean(cwd, lean).then(() => run(agent)));
    const answer = answerFrom(ran, await readEdit(cwd, piece), settings);
    if (!confined || (answer.kind !== 'fatal' && answer.kind !== 'outage')) return answer;
    const key = settings.variables ?? preset.credentials;
    const keys = key.length > 0 ? `its key from ${key.join(' or ')}` : 'the variables that UNSORRY_COMMAND_ENV names';
    return {
      ...answer,
      message: `${answer.message} In a queue it has only ${keys}, its program and UNSORRY_COMMAND_PATHS.`,
    };
  };

  return askingProver({ ...dependencies, library, source: { kind: 'agent', call } });
}
