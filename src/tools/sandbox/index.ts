import { UsageError } from '../../core/errors.js';
import { onPath, type Host } from '../host.js';
import { fromConda } from '../install/conda.js';
import { tether } from '../tether.js';
import type { Sandbox } from '../tools.js';
import { bubblewrap } from './bubblewrap.js';
import { seatbelt } from './seatbelt.js';

const REMEDY = 'Or, if you trust that text to run on this machine, pass --no-sandbox.';

/** How bubblewrap fails when AppArmor lets it make a user namespace, and denies it every right there. */
const DENIED_BY_APPARMOR = /setting up uid map: Permission denied|RTM_NEWADDR: Operation not permitted/;

/** Ubuntu's own profile for bubblewrap. It applies to `/usr/bin/bwrap` alone, and so not to a copy from conda. */
const APPARMOR_REMEDY = `AppArmor limits user namespaces, as it does from Ubuntu 24.04 on. Load Ubuntu's profile for /usr/bin/bwrap, and have that copy first on PATH:
  sudo apt install bubblewrap apparmor-profiles
  sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
`;

async function platformSandbox(host: Host): Promise<Sandbox> {
  if (process.platform === 'darwin') return seatbelt('/usr/bin/sandbox-exec');
  const bwrap = (await onPath(host, 'bwrap')) ?? (await fromConda(host, 'bwrap'));
  if (bwrap) return bubblewrap(bwrap);
  throw new UsageError(
    `Lean text that is not your own is checked in a sandbox, and there is none. Install bubblewrap (such as with \`apt install bubblewrap\`). ${REMEDY}`,
  );
}

/** A sandbox can be installed and still not work, as where the kernel or a container forbids user namespaces. */
export async function findSandbox(host: Host): Promise<Sandbox> {
  const sandbox = await platformSandbox(host);
  const probe = await tether(sandbox({ file: '/bin/sh', args: ['-c', ':'], env: {} }, { readable: [], writable: [] }));
  if (!probe.failed) return sandbox;
  const said = String(probe.stderr || `exit code ${probe.exitCode}`);
  const remedy = DENIED_BY_APPARMOR.test(said) ? APPARMOR_REMEDY : 'Allow it unprivileged user namespaces. ';
  throw new UsageError(`The sandbox does not work here (${said}). ${remedy}${REMEDY}`);
}
