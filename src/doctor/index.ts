import { messageOf } from '../core/errors.js';
import { redact, secretsOf } from '../core/settings/secrets.js';
import { readSettings, Settings, variableOf, type Environment } from '../core/settings/index.js';
import { isQueue } from '../queue/detect.js';
import { findRoot } from '../lake/root.js';
import { createContext } from '../run/context.js';
import { findTools } from '../tools/find.js';
import { examineDatabase } from './database.js';
import type { Examine, Finding } from './finding.js';
import { examineKernel, examineLake, examineLean } from './lean.js';
import { examineGit, examineSandbox } from './programs.js';
import { examineProvider } from './provider.js';
import { examineRemote } from './remote.js';
import { examineSelfTest } from './selfTest.js';
import { examineTemporal } from './temporal.js';

export interface Check extends Finding {
  name: string;
}

type Flags = NonNullable<Parameters<typeof readSettings>[1]>;

const CHECKS: Record<string, Examine> = {
  Lean: examineLean,
  Lake: examineLake,
  kernel: examineKernel,
  'self-test': examineSelfTest,
  git: examineGit,
  Temporal: examineTemporal,
  sandbox: examineSandbox,
  database: examineDatabase,
  remote: examineRemote,
  provider: examineProvider,
};

const failed = (error: unknown): Finding => ({ status: 'fault', message: messageOf(error) });

/** Each setting is read alone, so that one bad value hides no other fault. A bad one is left at its default. */
function sift(given: Environment, flags: Flags): { env: Environment; faults: Check[] } {
  const env = { ...given };
  const faults: Check[] = [];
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

/** Examines what a run here would need. It downloads nothing, changes no project and calls no model. */
export async function diagnose(path: string, given: Environment, flags: Flags = {}): Promise<Check[]> {
  const { env, faults } = sift(given, flags);
  const context = createContext(env, () => {});
  const root = await findRoot(path).catch((error: unknown) => {
    faults.push({ name: 'project', ...failed(error) });
    return findRoot('.');
  });
  const tools = findTools({ env, sandbox: context.settings.sandbox, report: context.report, lookOnly: true });
  const patient = { ...context, tools, cache: tools.cache, root, isQueue: isQueue(root) };
  const checks = await Promise.all(
    Object.entries(CHECKS).map(async ([name, examine]) => ({ name, ...(await examine(patient).catch(failed)) })),
  );
  const secrets = secretsOf(given);
  return [...faults, ...checks].map((check) => ({ ...check, message: redact(check.message, secrets) }));
}
