import { UsageError } from '../core/errors.js';
import type { Environment, Settings } from '../core/settings/index.js';
import { proxyVariables } from '../tools/proxy.js';
import { findAddress, type Address, type Login } from './address.js';
import { cloneAt, operatorEnv, type Clone } from './clone.js';

/** A repository on GitHub, and how to reach its API. */
export interface GitHubRepo {
  api: string;
  token: string;
  owner: string;
  repo: string;
  proxies: Environment;
}

/** The remote that the settings name, and how to reach it. */
export interface Origin {
  address: Address;
  clone: Clone;
  gitEnv: Environment;
  github: GitHubRepo | undefined;
}

/** The token goes to the API, and to git only where the remote is that API's own host. */
function githubRepo(env: Environment, { name, host }: Address): (GitHubRepo & { servesGit: boolean }) | undefined {
  const token = env.GITHUB_TOKEN?.trim();
  const api = env.GITHUB_API_URL?.trim() || (/^(?:ssh\.)?github\.com$/.test(host) ? 'https://api.github.com' : '');
  const [, owner, repo] = /\/([\w.-]+)\/([\w.-]+)$/.exec(name) ?? [];
  if (!token || !api || !owner || !repo) return undefined;
  if (!/^https?:\/\/[^@?#]+$/.test(api) || !URL.canParse(api)) {
    throw new UsageError('GITHUB_API_URL is not the address of an API. Give one such as https://HOST/api/v3.');
  }
  if (!/^[!-~]+$/.test(token)) throw new UsageError('GITHUB_TOKEN holds more than a token. Set it to the token alone.');
  const servesGit = [host, `api.${host}`].includes(new URL(api).hostname);
  return { api: api.replace(/\/+$/, ''), token, owner, repo, proxies: proxyVariables(env), servesGit };
}

/** How the operator's clone reaches its remotes. The swarm's repository is another, and would not see these. */
const CLONE_SETTINGS = '^(credential|http|url|ssh)\\.|^core\\.(sshcommand|askpass)$';

/** `printf` is built into the shell, so the password is in no process's arguments. */
const HELPER =
  '!f() { test "$1" = get || exit 0; printf "username=%s\\npassword=%s\\n" "$UNSORRY_GIT_USER" "$UNSORRY_GIT_PASSWORD"; }; f';

async function settingsOf(clone: Clone): Promise<string[][]> {
  const listed = await clone(['config', '--local', '--includes', '-z', '--get-regexp', CLONE_SETTINGS]);
  return Array.from((listed ?? '').matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g), ([, key, value]) => [
    key!,
    value ?? 'true',
  ]);
}

function loginSettings({ url }: Address, { password }: Login): string[][] {
  const scope = `credential.${new URL(url).origin}`;
  // An empty helper sets the operator's own aside, or they would store this password. A name alone may be a token or
  // an account's, so then theirs are asked first.
  return [...(password ? [[`${scope}.helper`, '']] : []), [`${scope}.helper`, HELPER]];
}

/** The environment of a git that talks to the remote. `token` is used over HTTP, when the URL has no password. */
async function accessEnv(
  env: Environment,
  clone: Clone,
  address: Address,
  token: string | undefined,
): Promise<Environment> {
  const byToken = token && /^https?:/.test(address.url) && !address.login?.password;
  const login = byToken ? { user: 'x-access-token', password: token } : address.login;
  const settings = [...(await settingsOf(clone)), ...(login ? loginSettings(address, login) : [])];
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return {
    ...operatorEnv(env),
    ...(Object.fromEntries(variables) as Environment),
    GIT_CONFIG_COUNT: String(first + settings.length),
    ...(login && { UNSORRY_GIT_USER: login.user, UNSORRY_GIT_PASSWORD: login.password }),
  };
}

/** Nothing without `UNSORRY_REMOTE`. Does not use the network. */
export async function findOrigin(
  root: string,
  isQueue: boolean,
  { env, settings }: { env: Environment; settings: Settings },
): Promise<Origin | undefined> {
  const { remote, land, autoMerge } = settings;
  if (!remote && land === 'push') return undefined;
  if (!remote) throw new UsageError('UNSORRY_LAND=pull-request needs a remote. Set UNSORRY_REMOTE, such as to origin.');
  if (!isQueue) {
    throw new UsageError(
      `Only a queue lands on a remote, and ${root} is not one. Unset UNSORRY_REMOTE and commit what \`unsorry apply\` writes, or make a queue with \`unsorry init\` and \`unsorry add\`.`,
    );
  }
  if (land === 'push' && !autoMerge) {
    throw new UsageError('A push waits for nobody. With UNSORRY_AUTO_MERGE=0, set UNSORRY_LAND=pull-request too.');
  }
  const clone = cloneAt(root, env);
  const address = await findAddress(remote, root, clone);
  const github = githubRepo(env, address);
  if (land === 'pull-request' && !github) {
    throw new UsageError(
      'UNSORRY_LAND=pull-request needs GITHUB_TOKEN and a remote that ends in OWNER/REPOSITORY. Off github.com, set GITHUB_API_URL too.',
    );
  }
  const gitEnv = await accessEnv(env, clone, address, github?.servesGit ? github.token : undefined);
  return { address, clone, gitEnv, github };
}
