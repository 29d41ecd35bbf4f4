import { isWithin } from '../files.js';
import type { Sandbox } from '../tools.js';
import { mountsOf, type Mount } from './mounts.js';

/** Not the whole of `/usr` or `/etc`: containers keep applications and their keys there. */
const SYSTEM = [
  ...['bin', 'sbin', 'lib', 'lib32', 'lib64'].flatMap((name) => [`/${name}`, `/usr/${name}`]),
  '/usr/libexec',
  '/usr/local/lib',
  '/usr/share/zoneinfo',
  '/etc/alternatives',
  '/etc/ld.so.cache',
  '/etc/localtime',
  '/nix/store',
];

/** What a program reads to resolve a host's name, check its certificate, and know its own user. */
const NETWORK = [
  ...['resolv.conf', 'hosts', 'nsswitch.conf', 'passwd', 'ssl/certs', 'ssl/cert.pem'].map((name) => `/etc/${name}`),
  ...['tls/certs', 'tls/cert.pem', 'ca-trust'].map((name) => `/etc/pki/${name}`),
  '/etc/ca-certificates',
  '/usr/share/ca-certificates',
];

type Bind = Mount & { flag: '--ro-bind' | '--bind' };

/** Sorts parent folders first. A bind inside another is dropped, unless it is a real path that needs other rights. */
function withoutRedundant(binds: Bind[]): Bind[] {
  const kept: Bind[] = [];
  for (const bind of binds.toSorted((a, b) => a.path.length - b.path.length)) {
    const outer = kept.findLast(({ path }) => isWithin(path, bind.path));
    if (!outer || (bind.path === bind.real && outer.flag !== bind.flag)) kept.push(bind);
  }
  return kept;
}

/** No `--new-session`: `tether` has already detached from the terminal, and kills by process group. */
export function bubblewrap(bwrap: string): Sandbox {
  const system = mountsOf(SYSTEM);
  return (command, { readable, writable, network }) => {
    const shown = [...readable, command.file, ...(network ? NETWORK : [])];
    const binds = withoutRedundant([
      ...[...system, ...mountsOf(shown.filter((path) => path.startsWith('/')))].map((mount): Bind => ({
        ...mount,
        flag: '--ro-bind',
      })),
      ...mountsOf(writable).map((mount): Bind => ({ ...mount, flag: '--bind' })),
    ]);
    const cwd = command.cwd ?? '/tmp';
    const args = [
      ...['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'],
      ...(network ? ['--share-net'] : []),
      ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--dir', cwd],
      ...binds.flatMap(({ flag, real, path }) => [flag, real, path]),
      ...['--remount-ro', '/proc', '--remount-ro', '/', '--chdir', cwd],
      ...['--', command.file, ...command.args],
    ];
    return { file: bwrap, args, env: { ...command.env, HOME: '/tmp', TMPDIR: '/tmp' } };
  };
}
