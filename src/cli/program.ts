import { readFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { packageFile } from '../tools/packageFile.js';
import type { Terminal } from './output/terminal.js';

const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };

/** Takes a command's arguments, then its flags, and gives the exit code. */
type Handler = (terminal: Terminal, ...args: never[]) => Promise<number>;

const PATH = ['[path]', 'a Lean file, a folder of them, a Lake project or a queue', '.'] as const;
const QUEUE = ['[path]', 'the queue', '.'] as const;
const GOAL = ['<goal>', "an id or a declaration's name"] as const;
const JSON_FLAG = ['--json', 'print one JSON object'] as const;
const CONDITIONAL = ['--allow-conditional', 'include proofs that rest on goals which are still open'] as const;
const NO_SANDBOX = ['--no-sandbox', "elaborate other people's Lean with no sandbox"] as const;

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
  const action =
    <Name extends string>(load: () => Promise<Record<NoInfer<Name>, Handler>>, name: Name) =>
    async (...args: unknown[]): Promise<void> =>
      exit(await (await load())[name](terminal, ...(args as never[])));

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
    .action(action(() => import('./commands/run.js'), 'runCommand'));

  command('diff', 'show what has been proved, as a patch', 'diff | git apply')
    .argument(...PATH)
    .option(...CONDITIONAL)
    .action(action(() => import('./commands/changes.js'), 'diffCommand'));

  command('apply', 'write what has been proved into your files', 'apply Sorting.lean')
    .argument(...PATH)
    .option(...CONDITIONAL)
    .action(action(() => import('./commands/changes.js'), 'applyCommand'));

  command('status', 'show goals by state, tasks in flight and workers', 'status --json')
    .argument(...PATH)
    .option(...JSON_FLAG)
    .action(action(() => import('./commands/status.js'), 'statusCommand'));

  command('check', 'judge a reply with the gate alone', 'check Goal.lean Reply.lean --declaration sum_comm')
    .argument('<goal>', 'a Lean file with holes')
    .argument('<reply>', 'the same file, with a proof in it')
    .option('--declaration <name>', 'require this declaration to be proved')
    .option(...NO_SANDBOX)
    .action(action(() => import('./commands/check.js'), 'checkCommand'));

  command('candidates', 'list the claimable goals, best first', 'candidates --parked')
    .argument(...PATH)
    .option('--parked', 'list the parked pool, in recovery order')
    .action(action(() => import('./commands/pools.js'), 'candidatesCommand'));

  command('lessons', "list the lessons that a goal's next cycle gets", 'lessons sum-comm')
    .argument(...GOAL)
    .argument(...PATH)
    .action(action(() => import('./commands/pools.js'), 'lessonsCommand'));

  command('validate', "check a queue's records", 'validate my-queue')
    .argument(...QUEUE)
    .action(action(() => import('./commands/validate.js'), 'validateCommand'));

  command('init', 'start an empty queue', 'init my-queue')
    .argument(...QUEUE)
    .action(action(() => import('./commands/queue.js'), 'initCommand'));

  command('add', "make a queue's goals of a file's open theorems", 'add Conjectures.lean my-queue')
    .argument('<file>', 'a Lean file')
    .argument(...QUEUE)
    .option(...NO_SANDBOX)
    .action(action(() => import('./commands/queue.js'), 'addCommand'));

  withProverFlags(command('worker', 'serve a standing swarm until stopped', 'worker my-queue --provider anthropic'))
    .argument(...PATH)
    .action(action(() => import('./commands/worker.js'), 'workerCommand'));

  command('sweep', 'heal stuck work now', 'sweep --dry-run')
    .argument(...PATH)
    .option('--dry-run', 'show what would be done, and do nothing')
    .option(...JSON_FLAG)
    .option(...NO_SANDBOX)
    .action(action(() => import('./commands/sweep.js'), 'sweepCommand'));

  command('events', 'show what has happened, oldest first', 'events --goal sum-comm --replies')
    .argument(...PATH)
    .option('--goal <goal>', 'keep to this id or declaration')
    .option('--replies', "include the goal's prompts and replies")
    .option('-f, --follow', 'keep showing new events')
    .option('--json', 'print one JSON object a line')
    .action(action(() => import('./commands/events.js'), 'eventsCommand'));

  command('pause', 'stop work on a goal, and keep its progress', 'pause sum-comm')
    .argument(...GOAL)
    .argument(...PATH)
    .action(action(() => import('./commands/pause.js'), 'pauseCommand'));

  command('resume', 'let a paused or failed goal go on', 'resume sum-comm')
    .argument(...GOAL)
    .argument(...PATH)
    .action(action(() => import('./commands/pause.js'), 'resumeCommand'));

  command('report', 'write a web page of the goals, their proofs and their history', 'report --output report.html')
    .argument(...PATH)
    .option('-o, --output <file>', 'where to write it (default: .unsorry/report.html)')
    .option('--ui <url>', "the Temporal Web UI to link to (default: the local server's)")
    .action(action(() => import('./commands/report.js'), 'reportCommand'));

  command('doctor', 'check the tools and settings, and say how to mend each fault', 'doctor --provider anthropic')
    .argument(...PATH)
    .option('--provider <name>', "check this provider's settings (default: tactics)")
    .option(...NO_SANDBOX)
    .option(...JSON_FLAG)
    .action(action(() => import('./commands/doctor.js'), 'doctorCommand'));
  return program;
}
