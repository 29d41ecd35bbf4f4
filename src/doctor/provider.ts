import { invocation } from '../provers/command/presets.js';
import { readModelSettings } from '../provers/model/settings.js';
import { onPath } from '../tools/host.js';
import { fault, ok, type Examine } from './finding.js';

/** Reads settings alone: a request could cost money, and an agent is never started. */
export const examineProvider: Examine = async (patient) => {
  const { provider } = patient.settings;
  if (provider === 'tactics') return ok('tactics, which needs no key');
  const settings = readModelSettings(provider, patient.env);
  if (settings.provider !== 'command') return ok(`${provider}: ${settings.model} at ${settings.baseUrl} (not called)`);
  const { file } = invocation(settings.command, settings.model, 'high');
  if (file !== settings.command) return ok('command: a shell command (not run)');
  const program = await onPath(patient, file);
  if (!program) return fault(`${file} is not on PATH.`, 'Install it, or change UNSORRY_COMMAND.');
  return ok(`command: ${program} (not run)`);
};
