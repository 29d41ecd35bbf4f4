import type { Environment } from '../core/settings/index.js';
import type { Address, Login } from './address.js';
import { operatorEnv, type Clone } from './clone.js';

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
export async function accessEnv(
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
