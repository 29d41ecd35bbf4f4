import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { packageFile } from '../tools/packageFile.js';
import { addInspectCommands } from './inspect/commands.js';
import { addHealingCommands } from './operator/commands.js';
import type { Terminal } from './output/terminal.js';
import { CONDITIONAL, GOAL, JSON_FLAG, NO_SANDBOX, PATH, QUEUE } from './usage.js';

const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };

function withProverFlags(command: Command): Command {
  return command
    .option('--provider <name>', 'tactics, anthropic, openai or command (default: tactics)')
    .option('--budget <seconds>', 'CPU time of tactic search for one goal and its sub-lemmas (default: 10)')
    .option('--jobs <n>', 'Lean searches at once (default: what the cores and memory allow)')
    .option(...NO_SANDBOX);
}

/** The command line. A command's code is loaded only when it runs, so that `--help` is instant. */
export function createProgram(terminal: Terminal, exit: (code: number) => void): Command {
  const program = new Command('unsorry')
    .description('Turns `sorry` into kernel-checked Lean 4 proofs.')
    .version(version)
    .addHelpText('after', '\nExample:\n  unsorry run --write')
    .showHelpAfterError('Run it with --help to see what it takes.')
    .exitOverride();
  const command = (name: string, description: string, example: string): Command =>
    program.command(name).description(description).addHelpText('after', `\nExample:\n  unsorry ${example}`);

  withProverFlags(command('run', 'prove goals until nothing is left to try', 'run Sorting.lean --budget 30 --write'))
    .argument(...PATH)
    .option('--write', 'write the proofs into your files')
    .option(...CONDITIONAL)
    .option('--goal <goal>', 'work on this id or declaration alone; can be repeated', (goal, goals: string[] = []) => [
      ...goals,
      goal,
    ])
    .option('--once', 'stop after one cycle')
    .option('--dry-run', 'show what would be claimed, and do nothing')
    .addOption(new Option('--watch', 'keep running, and pick up saved files').conflicts(['once', 'dryRun']))
    .option(...JSON_FLAG)
    .action(async (path, flags) => exit(await (await import('./run.js')).runCommand(terminal, path, flags)));

  command('diff', 'show what has been proved, as a patch', 'diff | git apply')
    .argument(...PATH)
    .option(...CONDITIONAL)
    .action(async (path, flags) => exit(await (await import('./changes.js')).diffCommand(terminal, path, flags)));

  command('apply', 'write what has been proved into your files', 'apply Sorting.lean')
    .argument(...PATH)
    .option(...CONDITIONAL)
    .action(async (path, flags) => exit(await (await import('./changes.js')).applyCommand(terminal, path, flags)));

  command('status', 'show goals by state, tasks in flight and workers', 'status --json')
    .argument(...PATH)
    .option(...JSON_FLAG)
    .action(async (path, flags) => exit(await (await import('./status.js')).statusCommand(terminal, path, flags)));

  command('check', 'judge a reply with the gate alone', 'check Goal.lean Reply.lean --declaration sum_comm')
    .argument('<goal>', 'a Lean file with holes')
    .argument('<reply>', 'the same file, with a proof in it')
    .option('--declaration <name>', 'require this declaration to be proved')
    .option(...NO_SANDBOX)
    .action(async (goal, reply, flags) =>
      exit(await (await import('./judge.js')).checkCommand(terminal, goal, reply, flags)),
    );

  command('candidates', 'list the claimable goals, best first', 'candidates --parked')
    .argument(...PATH)
    .option('--parked', 'list the parked pool, in recovery order')
    .action(async (path, flags) => exit(await (await import('./pools.js')).candidatesCommand(terminal, path, flags)));

  command('lessons', "list the lessons that a goal's next cycle gets", 'lessons sum-comm')
    .argument(...GOAL)
    .argument(...PATH)
    .action(async (goal, path) => exit(await (await import('./pools.js')).lessonsCommand(terminal, goal, path)));

  command('validate', "check a queue's records", 'validate my-queue')
    .argument(...QUEUE)
    .action(async (path) => exit(await (await import('./validate.js')).validateCommand(terminal, path)));

  command('init', 'start an empty queue', 'init my-queue')
    .argument(...QUEUE)
    .action(async (path) => exit(await (await import('./queue.js')).initCommand(terminal, path)));

  command('add', "make a queue's goals of a file's open theorems", 'add Conjectures.lean my-queue')
    .argument('<file>', 'a Lean file')
    .argument(...QUEUE)
    .option(...NO_SANDBOX)
    .action(async (file, path, flags) =>
      exit(await (await import('./queue.js')).addCommand(terminal, file, path, flags)),
    );

  withProverFlags(command('worker', 'serve a standing swarm until stopped', 'worker my-queue --provider anthropic'))
    .argument(...PATH)
    .action(async (path, flags) => exit(await (await import('./worker.js')).workerCommand(terminal, path, flags)));

  addHealingCommands({ terminal, command, exit });
  addInspectCommands({ terminal, command, exit });
  return program;
}
