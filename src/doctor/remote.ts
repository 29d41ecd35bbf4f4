import { devNull } from 'node:os';
import { findOrigin } from '../remote/origin.js';
import { openTransport } from '../remote/transport.js';
import { fault, ok, type Examine } from './finding.js';

/** Lists the remote's branches, which shows the right to read. Only a push would show the right to write. */
export const examineRemote: Examine = async (patient) => {
  const origin = await findOrigin(patient.root, patient.isQueue, patient);
  if (!origin) return ok('None is set, so results stay on this machine.');
  const { branch, land } = patient.settings;
  const { name } = origin.address;
  const heads = await openTransport(devNull, origin.address, origin.gitEnv).heads();
  if (!heads.has(branch)) {
    return fault(`${name} has no branch "${branch}".`, 'Push the queue there, or change UNSORRY_BRANCH.');
  }
  return ok(`The branch ${branch} of ${name} can be read. Results land by ${land.replace('-', ' ')}.`);
};
