import { isWithin } from '../files.js';
import type { Sandbox } from '../tools.js';
import { mountsOf } from './mounts.js';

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

const NETWORK_RULES = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow file-read* (subpath "/private/etc/ssl") (literal "/private/etc/hosts") (literal "/private/var/run/resolv.conf"))
(allow mach-lookup (global-name "com.apple.dnssd.service") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.system.opendirectoryd.libinfo"))`;

/** macOS's `sandbox-exec`. Paths go in as parameters, so that none is read as part of the profile. */
export function seatbelt(sandboxExec: string): Sandbox {
  return (command, { readable, writable, network }) => {
    const real = (paths: string[]): string[] => [...new Set(mountsOf(paths).map((mount) => mount.real))];
    const grants = [
      ...real([...SYSTEM, ...readable, command.file]).map((path) => ({ path, rule: 'allow file-read*' })),
      // A socket in one of its own folders counts as the network.
      ...real(writable).map((path) => ({
        path,
        rule: `allow file-read* file-write*${network ? ' network-outbound' : ''}`,
      })),
      ...real(readable)
        .filter((path) => real(writable).some((outer) => outer !== path && isWithin(outer, path)))
        .map((path) => ({ path, rule: 'deny file-write*' })),
    ];
    const cwd = command.cwd ?? '/';
    const profile = [
      RULES,
      ...(network ? [NETWORK_RULES] : []),
      ...grants.map(({ rule }, at) => `(${rule} (subpath (param "P${at}")))`),
    ];
    const parameters = [`CWD=${real([cwd])[0] ?? cwd}`, ...grants.map(({ path }, at) => `P${at}=${path}`)];
    const args = [...parameters.flatMap((one) => ['-D', one]), '-p', profile.join('\n'), command.file, ...command.args];
    return { file: sandboxExec, args, cwd, env: command.env };
  };
}
