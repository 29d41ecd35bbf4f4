import type { Sandbox } from '../tools.js';
import { mountsOf } from './visible.js';

const SYSTEM = ['/bin', '/usr/bin', '/usr/lib', '/usr/share', '/System/Library', '/System/Volumes/Preboot/Cryptexes'];

const RULES = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny process-info*)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (subpath "/private/var/db/dyld"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
(allow file-read* (literal (param "CWD")))`;

/** macOS's `sandbox-exec`. Paths go in as parameters, so that none is read as part of the profile. */
export function seatbelt(sandboxExec: string): Sandbox {
  return (command, { readable, writable }) => {
    const real = (paths: string[]): string[] => [...new Set(mountsOf(paths).map((mount) => mount.real))];
    const grants = [
      ...real([...SYSTEM, ...readable, command.file]).map((path) => ({ path, rights: 'file-read*' })),
      ...real(writable).map((path) => ({ path, rights: 'file-read* file-write*' })),
    ];
    const cwd = command.cwd ?? '/';
    const profile = [RULES, ...grants.map(({ rights }, at) => `(allow ${rights} (subpath (param "P${at}")))`)];
    const parameters = [`CWD=${real([cwd])[0] ?? cwd}`, ...grants.map(({ path }, at) => `P${at}=${path}`)];
    const args = [...parameters.flatMap((one) => ['-D', one]), '-p', profile.join('\n'), command.file, ...command.args];
    return { file: sandboxExec, args, cwd, env: command.env };
  };
}
