import { realpath } from 'node:fs/promises';
import { delimiter } from 'node:path';
import type { Environment } from '../../core/settings/index.js';
import type { Command } from '../../tools/tether.js';
import type { Tools } from '../../tools/tools.js';
import type { Library } from '../library.js';
import type { CommandSettings } from '../model/settings.js';
import { promptText, type ReplySource } from '../model/source.js';
import { confinedEnv, inSandbox, programPaths } from './confine.js';
import { resultOf } from './result.js';
import { invocation } from './presets.js';
import { runAgent, type AgentExit } from './run.js';
import { binOf, installLean, leanFor, makeWorktree, readEdit } from './worktree.js';

interface Dependencies {
  settings: CommandSettings;
  library: Library;
  tools: Tools;
  env: Environment;
  /** Goals are strangers' text, so the agent runs in the sandbox, without the user's files or other keys. */
  confined: boolean;
}

/** These would lead the agent to the user's repository, or to the swarm's own services. */
const WITHHELD = /^(?:GIT_|TEMPORAL_|(?:UNSORRY_DATABASE_URL|UNSORRY_REMOTE|GITHUB_TOKEN|PGPASSWORD|OLDPWD)$)/;

/** A coding agent of the user's choice, which works on a copy of the goal's file. */
export function agentSource({ settings, library, tools, env, confined }: Dependencies): ReplySource {
  const call: ReplySource['call'] = async ({ assignment, prompt }) => {
    const { goal, piece, effort, signal } = assignment;
    const preset = invocation(settings.command, settings.model, effort, confined);
    await makeWorktree(assignment.worktree, piece.file, await library(piece.file));
    const cwd = await realpath(assignment.worktree);
    const lean = await leanFor(tools, cwd, piece.file, !preset.hasOwnSandbox);
    const inherited = confined
      ? confinedEnv(env, settings, preset)
      : Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD.test(name)));
    const task = { UNSORRY_GOAL: goal, UNSORRY_FILE: piece.file.path, UNSORRY_EFFORT: effort };
    const PATH = [binOf(cwd), env.PATH].join(delimiter);
    const agent = { file: preset.file, args: preset.args, cwd, env: { ...inherited, ...task, PWD: cwd, PATH } };
    const run = (command: Command): Promise<AgentExit> =>
      runAgent(command, promptText(prompt), settings.modelTimeout, signal);
    const exit = confined
      ? await inSandbox(
          await tools.sandbox(),
          { agent, lean, paths: await programPaths(env, settings, binOf(cwd)) },
          run,
        )
      : await installLean(cwd, lean).then(() => run(agent));
    const result = resultOf(exit, await readEdit(cwd, piece), settings);
    if (!confined || (result.kind !== 'fatal' && result.kind !== 'outage')) return result;
    const key = settings.commandEnv ?? preset.credentials;
    const keys = key.length > 0 ? `its key from ${key.join(' or ')}` : 'the variables that UNSORRY_COMMAND_ENV names';
    return {
      ...result,
      message: `${result.message} In a queue it has only ${keys}, its program and UNSORRY_COMMAND_PATHS.`,
    };
  };

  return { kind: 'agent', call };
}
