import { delimiter } from 'node:path';
import type { Ledger } from '../../core/spending.js';
import type { Environment } from '../../core/settings/index.js';
import type { Gate } from '../../lean/gate.js';
import type { Tools } from '../../tools/tools.js';
import { askingProver } from '../model/ladder.js';
import { openLibrary, type Library } from '../library.js';
import type { CommandSettings } from '../model/settings.js';
import { promptText, type Source } from '../model/source.js';
import type { Prover } from '../prover.js';
import { answerFrom } from './outcome.js';
import { invocation } from './presets.js';
import { runAgent } from './run.js';
import { installLean, makeWorktree, readEdit } from './worktree.js';

interface Dependencies {
  settings: CommandSettings;
  gate: Gate;
  tactics: Prover;
  ledger: Ledger;
  library?: Library;
  tools: Tools;
  env: Environment;
  report(line: string): void;
}

/** These would lead the agent to the user's repository, or to the swarm's own services. */
const WITHHELD = /^(?:GIT_|TEMPORAL_|(?:UNSORRY_DATABASE_URL|UNSORRY_REMOTE|GITHUB_TOKEN|PGPASSWORD|OLDPWD)$)/;

/** Proves with a coding agent of the user's choice, which works on a copy of the goal's file. */
export function commandProver(dependencies: Dependencies): Prover {
  const { settings, tools, env, library = openLibrary() } = dependencies;
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD.test(name)));

  const call: Source['call'] = async ({ assignment, prompt }) => {
    const { goal, piece, effort, worktree, signal } = assignment;
    const { confines, ...program } = invocation(settings.command, settings.model, effort);
    await makeWorktree(worktree, piece.file, await library(piece.file), env.PATH);
    const bin = await installLean(tools, worktree, piece.file, !confines);
    const own = { UNSORRY_GOAL: goal, UNSORRY_FILE: piece.file.path, UNSORRY_EFFORT: effort };
    const agentEnv = { ...inherited, ...own, PWD: worktree, PATH: [bin, env.PATH].join(delimiter) };
    const input = promptText(prompt);
    const ran = await runAgent({ ...program, cwd: worktree, env: agentEnv }, input, settings.deadlineSeconds, signal);
    return answerFrom(ran, await readEdit(worktree, piece), settings);
  };

  return askingProver({ ...dependencies, library, source: { kind: 'agent', call } });
}
