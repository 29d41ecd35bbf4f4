import { JSON_FLAG, NO_SANDBOX, PATH, type Registry } from '../usage.js';

export function addInspectCommands({ terminal, command, exit }: Registry): void {
  command('report', 'write a web page of the goals, their proofs and their history', 'report --output report.html')
    .argument(...PATH)
    .option('-o, --output <file>', 'where to write it (default: .unsorry/report.html)')
    .option('--ui <url>', "the Temporal Web UI to link to (default: the local server's)")
    .action(async (path, flags) => exit(await (await import('./report.js')).reportCommand(terminal, path, flags)));

  command('doctor', 'check the tools and settings, and say how to mend each fault', 'doctor --provider anthropic')
    .argument(...PATH)
    .option('--provider <name>', "check this provider's settings (default: tactics)")
    .option(...NO_SANDBOX)
    .option(...JSON_FLAG)
    .action(async (path, flags) => exit(await (await import('./doctor.js')).doctorCommand(terminal, path, flags)));
}
