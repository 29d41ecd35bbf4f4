import { eventsAfter, type BoardEvent } from '../../board/history/events.js';
import { ModelCalls } from '../../board/spending/tokens.js';
import { UsageError } from '../../core/errors.js';
import type { Exchange } from '../../core/spending.js';
import { describeProofs } from '../../core/sweep/tripleProof.js';
import type { Project } from '../../project/project.js';
import { resolveGoal } from '../../run/names.js';
import { pause } from '../../tools/timers.js';
import { EXIT, onInterrupt } from '../process.js';
import { plural, printable, type Terminal } from '../output/terminal.js';
import { withProject } from '../../run/projects.js';

export interface EventFlags {
  goal?: string;
  replies?: boolean;
  follow?: boolean;
  json?: boolean;
}

const POLL_MS = 250;

type Line = Omit<BoardEvent, 'id'> & { id?: number };

const asLine = ({ at, goal, ...detail }: Exchange): Line => ({ at, goal, type: 'model:exchange', detail });

function inWords({ at, goal, type, detail }: Line): string {
  const { proofs, prompt, reply, ...rest } = detail;
  const fields = Object.entries(rest).map(([name, value]) => {
    const isWord = typeof value === 'string' && /^\S+$/.test(value);
    return `${name}=${isWord ? value : JSON.stringify(value)}`;
  });
  const below = [
    ...(proofs ? describeProofs(proofs as Parameters<typeof describeProofs>[0]) : []),
    ...(prompt === undefined ? [] : ['--- prompt', prompt, '--- reply', reply]),
  ];
  const heading = [new Date(at).toISOString(), goal ?? '-', type, ...fields].join('  ');
  return printable([heading, ...below].join('\n').replaceAll('\n', '\n    '));
}

/** A goal that has left the project still has its history. */
async function goalMeant(project: Project, name: string): Promise<string> {
  if ((await eventsAfter(project.board, 0, name)).length > 0) return name;
  if (!(await project.store.hasHistory())) await project.layout.sync();
  return resolveGoal(project, name);
}

export function eventsCommand(terminal: Terminal, path: string, flags: EventFlags): Promise<number> {
  if (flags.replies && flags.goal === undefined)
    throw new UsageError("--replies shows one goal's. Name it with --goal.");
  const signal = flags.follow ? onInterrupt(terminal, 'Stopped.') : undefined;
  const show = (lines: Line[]): void =>
    terminal.print(lines.map((line) => `${flags.json ? JSON.stringify(line) : inWords(line)}\n`).join(''));

  return withProject(terminal, path, {}, async (project) => {
    const { board } = project;
    const goal = flags.goal === undefined ? undefined : await goalMeant(project, flags.goal);
    const exchanges = async (): Promise<Exchange[]> =>
      goal === undefined ? [] : new ModelCalls(board).exchanges(goal);
    const shown = new Set<string>();
    let after = 0;
    for (;;) {
      const events = await eventsAfter(board, after, goal);
      after = events.at(-1)?.id ?? after;
      const upTo = events.at(-1)?.at ?? Infinity;
      const replies = flags.replies ? (await exchanges()).filter(({ key, at }) => at <= upTo && !shown.has(key)) : [];
      for (const { key } of replies) shown.add(key);
      show(replies.length === 0 ? events : [...events, ...replies.map(asLine)].sort((a, b) => a.at - b.at));
      // A reader such as `head` may have gone.
      if (process.stdout.destroyed) break;
      if (events.length === 0 && !(signal && (await pause(POLL_MS, signal)))) break;
    }
    const unshown = flags.replies ? 0 : (await exchanges()).length;
    if (unshown > 0)
      terminal.report(`It has ${plural(unshown, 'saved exchange')} with a model. Add --replies to read them.`);
    if (after === 0 && !flags.follow) terminal.report('There are no events yet.');
    return EXIT.done;
  });
}
