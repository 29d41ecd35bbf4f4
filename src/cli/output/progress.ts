import { createLogUpdate } from 'log-update';
import { eventsAfter, lastEventId, type BoardEvent } from '../../board/history/events.js';
import { countGoals } from '../../board/goals/overview.js';
import type { Project } from '../../project/project.js';
import { labelOf } from '../../run/names.js';
import { pause, warnOnce } from '../../tools/timers.js';
import { cycleRows, Cycles } from './cycles.js';
import { countsLine } from './summary.js';
import { coloursFor, printable, type Terminal } from './terminal.js';

const POLL_MS = 200;
/** Counting reads every goal, so it is done on one poll in this many. */
const POLLS_PER_COUNT = 3;

function lineFor({ type, goal, detail }: BoardEvent): string | undefined {
  if (type === 'result:landed') return `${goal}: ${detail.outcome}`;
  if (type === 'task:claimed' && detail.pool === 'parked') return `recovering ${goal}`;
  if (type === 'task:released' && detail.as !== 'unfinished') return `${goal}: left as it is. ${detail.reason}`;
  if (type === 'step:faulted')
    return `${detail.step} failed on try ${detail.try}, and no goal is blamed: ${detail.reason}`;
  if (type === 'pull:opened') return `${goal}: pull request ${detail.pull} is open`;
  if (/^(?:pull|result):/.test(type) && detail.reason) return `${goal}: ${detail.reason}`;
  // A sweep has moved a task, or could not.
  if (type.startsWith('task:') && detail.reason && (detail.to || type.endsWith('-failed'))) {
    return `${goal ?? 'sweep'}: ${detail.reason}${detail.to ? ` It is now ${detail.to}.` : ''}`;
  }
  return undefined;
}

/** Shows the board's events as they happen: live on a terminal, and as plain lines elsewhere. Gives the function that ends it. */
export async function showProgress(terminal: Terminal, project: Project): Promise<() => Promise<void>> {
  const { board, scope } = project;
  const { stderr } = process;
  const colours = coloursFor(stderr, terminal.env);
  const live = stderr.isTTY && terminal.env.TERM !== 'dumb' ? createLogUpdate(stderr, { showCursor: true }) : undefined;
  const cycles = new Cycles((goal) => labelOf(project, goal));
  let after = await lastEventId(board);
  let heading: string[] = [];
  let stopped = false;

  function draw(): void {
    // The last column is spare, since a cut through a wide character keeps all of it.
    const columns = Math.max(20, (stderr.columns || 80) - 1);
    const running = [...cycles.running.values()];
    const shown = running.slice(0, Math.max(1, (stderr.rows || 24) - 6));
    const more = running.length > shown.length ? [colours.dim(`and ${running.length - shown.length} more`)] : [];
    const top = heading.join(printable(heading.join(' ')).length > columns ? '\n' : ' ');
    if (shown.length > 0) live?.([top, ...cycleRows(shown, columns, colours), ...more].join('\n'));
    else live?.clear();
  }

  async function poll(count: boolean): Promise<void> {
    for (let events = await eventsAfter(board, after); events.length > 0; events = await eventsAfter(board, after)) {
      for (const event of events) {
        after = event.id;
        if (live) await cycles.see(event);
        const line = lineFor(event);
        if (line && !(live && event.type === 'result:landed')) terminal.report(line);
      }
    }
    if (!live) return;
    if (count || heading.length === 0) {
      const counts = await countGoals(board, scope);
      heading = [countsLine(counts.outcomes, colours), cycles.timeLeft(counts.waiting) ?? []].flat();
    }
    draw();
  }

  if (live) {
    terminal.divert((line) => {
      live.clear();
      stderr.write(`${line}\n`);
    });
  }
  const warn = warnOnce(terminal.report, 'Progress cannot be shown');
  const stop = new AbortController();
  const polling = (async () => {
    for (let polls = 0; !stopped; polls++) {
      stopped = !(await pause(POLL_MS, stop.signal));
      // A display that misses a poll catches up on the next.
      await poll(polls % POLLS_PER_COUNT === 0).catch(warn);
    }
  })();
  return async () => {
    stop.abort();
    await polling;
    live?.clear();
    terminal.divert();
  };
}
