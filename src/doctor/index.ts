import { messageOf } from '../core/errors.js';
import { redact, secretsOf } from '../core/settings/secrets.js';
import { readSettings, Settings, variableOf, type Environment } from '../core/settings/index.js';
import { isQueue } from '../queue/init.js';
import { findRoot } from '../lake/root.js';
import { createContext } from '../run/context.js';
import { findTools } from '../tools/find.js';
import { checkDatabase } from './database.js';
import { fault, type Check, type CheckResult } from './check.js';
import { checkKernel, checkLake, checkLean, checkSelfTest } from './lean.js';
import { checkGit, checkProvider, checkSandbox } from './programs.js';
import { checkRemote, checkTemporal } from './services.js';

export interface NamedResult extends CheckResult {
  name: string;
}

type Flags = NonNullable<Parameters<typeof readSettings>[1]>;

const CHECKS: Record<string, Check> = {
  Lean: checkLean,
  Lake: checkLake,
  kernel: checkKernel,
  'self-test': checkSelfTest,
  git: checkGit,
  Temporal: checkTemporal,
  sandbox: checkSandbox,
  database: checkDatabase,
  remote: checkRemote,
  provider: checkProvider,
};

const failed = (error: unknown): CheckResult => fault(messageOf(error));

/** Each setting is read alone, so that one bad value hides no other fault. A bad one is left at its default. */
function validSettings(given: Environment, flags: Flags): { env: Environment; faults: NamedResult[] } {
  const env = { ...given };
  const faults: NamedResult[] = [];
  for (const name of Object.keys(Settings.shape) as (keyof Settings)[]) {
    const variable = variableOf(name);
    env[variable] = flags[name] ?? given[variable];
    try {
      readSettings({ [variable]: env[variable] }, name in flags ? { [name]: flags[name] } : {});
    } catch (error) {
      faults.push({ name: 'settings', ...failed(error) });
      delete env[variable];
    }
  }
  return { env, faults };
}

/** Checks what a run here would need. It downloads nothing, changes no project and calls no model. */
export async function diagnose(path: string, given: Environment, flags: Flags = {}): Promise<NamedResult[]> {
  const { env, faults } = validSettings(given, flags);
  const base = createContext({ env, report() {} });
  const root = await findRoot(path).catch((error: unknown) => {
    faults.push({ name: 'project', ...failed(error) });
    return findRoot('.');
  });
  const tools = findTools({ env, sandbox: base.settings.sandbox, report: base.report, lookOnly: true });
  const context = { ...base, tools, cache: tools.cache, root, isQueue: isQueue(root) };
  const checks = await Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) => ({ name, ...(await check(context).catch(failed)) })),
  );
  const secrets = secretsOf(given);
  return [...faults, ...checks].map((check) => ({ ...check, message: redact(check.message, secrets) }));
}
