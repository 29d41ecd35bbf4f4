import { UsageError } from '../../core/errors.js';
import { onPath, type Host } from '../host.js';
import { fromConda } from '../install/conda.js';
import { tether } from '../tether.js';
import type { Sandbox } from '../tools.js';
import { bubblewrap } from './bubblewrap.js';
import { seatbelt } from './seatbelt.js';

const REMEDY = 'Or, if you trust that text to run on this machine, pass --no-sandbox.';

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
  throw new UsageError(
    `The sandbox does not work here (${probe.stderr || `exit code ${probe.exitCode}`}). Allow it unprivileged user namespaces. ${REMEDY}`,
  );
}
