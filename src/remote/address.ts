import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { UsageError } from '../core/errors.js';
import type { Clone } from './clone.js';

export interface Login {
  user: string;
  password: string;
}

export interface Address {
  /** What git is given. It holds no secret. */
  url: string;
  /** The same however the repository is reached, such as `github.com/owner/queue`. */
  name: string;
  /** Empty for a folder. */
  host: string;
  /** What the URL held before its `@`, for HTTP. */
  login?: Login | undefined;
}

const SCHEMES = ['https:', 'http:', 'ssh:', 'git:', 'file:'];
const SCP_LIKE = /^(?:[\w.-]+@)?(\w[\w.-]*):(?![:/]{2}|:)([^@]+)$/;

const bare = (path: string): string => path.replace(/\/*(?:\.git)?\/*$/, '');

function onHost(url: string, host: string, path: string): Address {
  const name = `${host.toLowerCase()}/${bare(path).replace(/^\/+/, '')}`;
  // GitHub's names are the same in either case.
  return { url, host: host.toLowerCase(), name: name.startsWith('github.com/') ? name.toLowerCase() : name };
}

/** The folder need not exist now, since any remote can be unreachable for a while. */
function inFolder(path: string): Address {
  return { url: path, host: '', name: bare(existsSync(path) ? realpathSync(path) : path) };
}

function fromUrl(url: URL): Address {
  if (url.protocol === 'file:') return inFolder(unescape(url.pathname));
  const [user, password] = [unescape(url.username), unescape(url.password)];
  const http = url.protocol.startsWith('http');
  url.password = '';
  if (http) url.username = '';
  return { ...onHost(url.href, url.hostname, url.pathname), login: http && user ? { user, password } : undefined };
}

/** A relative path starts at `root`. Nothing when the text is no address that git has a built-in transport for. */
export function parseAddress(text: string, root: string): Address | undefined {
  if (text.includes('://')) {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    return url && SCHEMES.includes(url.protocol) && !/[?#]/.test(text) ? fromUrl(url) : undefined;
  }
  const [, host, path] = (!text.startsWith('-') && SCP_LIKE.exec(text)) || [];
  if (host && path) return onHost(text, host, path);
  return /^\.{0,2}\//.test(text) ? inFolder(resolve(root, text)) : undefined;
}

/** No error repeats the setting, which may hold a token. */
export async function findAddress(setting: string, root: string, clone: Clone): Promise<Address> {
  const named = /^\w[\w./-]*$/.test(setting) ? await clone(['config', '--get', `remote.${setting}.url`]) : undefined;
  const address = parseAddress(named ?? setting, root);
  if (address) return address;
  throw new UsageError(
    `UNSORRY_REMOTE is neither a git URL nor a remote of the clone in ${root}. Give a name that \`git remote\` lists there, an https or ssh URL, or a path that starts with / or ./`,
  );
}
