import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../core/settings/index.js';
import { askGit } from '../git/run.js';
import { proxyVariables } from '../tools/proxy.js';

/** These would turn git to another repository, as they do inside a hook. */
const REDIRECTING =
  /^GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|SHALLOW_FILE)$/;

/** The operator's environment, in which their ssh agent and credential helpers work. */
export function operatorEnv(env: Environment): Environment {
  const kept = Object.entries(env).filter(([name]) => !REDIRECTING.test(name));
  return { ...Object.fromEntries(kept), ...proxyVariables(env), GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
}

/** Reads from the git clone that a queue is. Gives nothing when it is none, or git has no answer. */
export type Clone = (args: string[]) => Promise<string | undefined>;

export function cloneAt(root: string, env: Environment, onFatal?: (error: Error) => void): Clone {
  return async (args) => {
    if (!existsSync(join(root, '.git'))) return undefined;
    const offline = { ...operatorEnv(env), GIT_ALLOW_PROTOCOL: '' };
    return (await askGit(args, { cwd: root, env: offline }, onFatal))?.replace(/\r?\n$/, '');
  };
}
