import { GOAL, JSON_FLAG, NO_SANDBOX, PATH, type Registry } from '../usage.js';

export function addHealingCommands({ terminal, command, exit }: Registry): void {
  command('sweep', 'heal stuck work now', 'sweep --dry-run')
    .argument(...PATH)
    .option('--dry-run', 'show what would be done, and do nothing')
    .option(...JSON_FLAG)
    .option(...NO_SANDBOX)
    .action(async (path, flags) => exit(await (await import('./sweep.js')).sweepCommand(terminal, path, flags)));

  command('events', 'show what has happened, oldest first', 'events --goal sum-comm --replies')
    .argument(...PATH)
    .option('--goal <goal>', 'keep to this id or declaration')
    .option('--replies', "include the goal's prompts and replies")
    .option('-f, --follow', 'keep showing new events')
    .option('--json', 'print one JSON object a line')
    .action(async (path, flags) => exit(await (await import('./events.js')).eventsCommand(terminal, path, flags)));

  command('pause', 'stop work on a goal, and keep its progress', 'pause sum-comm')
    .argument(...GOAL)
    .argument(...PATH)
    .action(async (goal, path) => exit(await (await import('./pause.js')).pauseCommand(terminal, goal, path)));

  command('resume', 'let a paused or failed goal go on', 'resume sum-comm')
    .argument(...GOAL)
    .argument(...PATH)
    .action(async (goal, path) => exit(await (await import('./pause.js')).resumeCommand(terminal, goal, path)));
}
