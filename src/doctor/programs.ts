import { messageOf } from '../core/errors.js';
import { TACTICS } from '../core/ladder.js';
import { onPath } from '../tools/host.js';
import { installed } from '../tools/install/once.js';
import { fault, note, ok, versionOf, type Examine, type Patient } from './finding.js';

export const examineGit: Examine = async (patient) => {
  const remedy = 'Install git 2.32 or later.';
  const git = await onPath(patient, 'git');
  if (!git) return fault('git is not on PATH.', remedy);
  const version = await versionOf(git, { PATH: patient.env.PATH }, remedy);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  return major > 2 || (major === 2 && minor >= 32) ? ok(version) : fault(`${version} is too old.`, remedy);
};

/** Asking the tools for a sandbox that is absent would install it. */
async function sandboxProblem(patient: Patient): Promise<string | undefined> {
  if (process.platform !== 'darwin' && !(await onPath(patient, 'bwrap')) && !installed(patient, 'bubblewrap')) {
    return 'bubblewrap is not installed.\nInstall it, such as with `apt install bubblewrap`.';
  }
  return patient.tools.sandbox().then(() => undefined, messageOf);
}

export const examineSandbox: Examine = async (patient) => {
  const { settings, isQueue } = patient;
  if (!settings.sandbox) return note("It is turned off, so other people's Lean runs with your rights.");
  const problem = await sandboxProblem(patient);
  if (problem === undefined) return ok('It starts a confined process.');
  if (isQueue || settings.provider !== TACTICS) return { status: 'fault', message: problem };
  return note(`${problem}\nThe built-in prover on your own project needs none.`);
};
