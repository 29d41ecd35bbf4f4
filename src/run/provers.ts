import { boardLedger } from '../board/spending/tokens.js';
import { TACTICS } from '../core/cycle/ladder.js';
import { openChecker } from '../lean/checker/index.js';
import type { Project } from '../project/project.js';
import { openLibrary, type Library } from '../provers/library.js';
import { readModelSettings } from '../provers/model/settings.js';
import type { Prover } from '../provers/prover.js';
import { tacticsProver } from '../provers/tactics/index.js';
import type { Context } from './context.js';

export interface Provers {
  byName: ReadonlyMap<string, Prover>;
  close(): Promise<void>;
}

async function chosenProver(
  context: Context,
  { board, gate, untrusted }: Project,
  tactics: Prover,
  library: Library,
): Promise<Prover> {
  const { env, tools, report, settings } = context;
  const shared = { gate, tactics, library, ledger: boardLedger(board), report };
  if (settings.provider === TACTICS) return tactics;
  if (settings.provider === 'command') {
    const { commandProver } = await import('../provers/command/index.js');
    const confined = untrusted && settings.sandbox;
    return commandProver({ ...shared, settings: readModelSettings('command', env), tools, env, confined });
  }
  const { modelProver } = await import('../provers/model/index.js');
  return modelProver({ ...shared, settings: readModelSettings(settings.provider, env) });
}

/** The built-in prover and the chosen one. Settings that cannot work are refused here, before any goal is claimed. */
export async function openProvers(context: Context, project: Project): Promise<Provers> {
  const { tools, jobs, settings } = context;
  const checker = openChecker({ tools, jobs });
  const library = openLibrary();
  const tactics = tacticsProver({ checker, gate: project.gate, library });
  const chosen = await chosenProver(context, project, tactics, library);
  if (project.untrusted || chosen !== tactics) await tools.sandbox();
  return {
    byName: new Map([
      [TACTICS, tactics],
      [settings.provider, chosen],
    ]),
    close: () => checker.close(),
  };
}
