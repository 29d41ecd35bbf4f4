import { messageOf } from '../core/errors.js';
import { TACTICS } from '../core/cycle/ladder.js';
import { onPath } from '../tools/host.js';
import { fault, note, ok, present, versionOf, type Examine } from './finding.js';

export const examineGit: Examine = async (patient) => {
  const remedy = 'Install git 2.32 or later.';
  const git = await onPath(patient, 'git');
  if (!git) return fault('git is not on PATH.', remedy);
  const version = await versionOf(git, { PATH: patient.env.PATH }, remedy);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  return major > 2 || (major === 2 && minor >= 32) ? ok(version) : fault(`${version} is too old.`, remedy);
};

const NO_BUBBLEWRAP = 'bubblewrap is not installed.\nInstall it, such as with `apt install bubblewrap`.';

export const examineSandbox: Examine = async (patient) => {
  const { settings, isQueue } = patient;
  if (!settings.sandbox) return note("It is turned off, so other people's Lean runs with your rights.");
  const problem = await present(patient.tools.sandbox()).then(
    (found) => (found ? undefined : NO_BUBBLEWRAP),
    messageOf,
  );
  if (problem === undefined) return ok('It starts a confined process.');
  if (isQueue || settings.provider !== TACTICS) return { status: 'fault', message: problem };
  return note(`${problem}\nThe built-in prover on your own project needs none.`);
};
