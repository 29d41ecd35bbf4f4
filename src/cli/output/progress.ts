import { setTimeout as sleep } from 'node:timers/promises';
import { createLogUpdate } from 'log-update';
import { eventsAfter, lastEventId, type BoardEvent } from '../../board/events.js';
import { tally } from '../../board/overview.js';
import type { Project } from '../../project/project.js';
import { countsLine } from './summary.js';
import { coloursFor, duration, printable, type Terminal } from './terminal.js';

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

/** What the running cycles are doing, and how fast they end. */
class Cycles {
  readonly running = new Map<string, { step: string; since: number }>();
  private began: number | undefined;
  private ended = 0;

  see({ type, goal, detail, at }: BoardEvent): void {
    if (goal === null) return;
    const since = this.running.get(goal)?.since ?? at;
    if (type === 'task:claimed') this.began ??= at;
    if (type === 'task:claimed' || type === 'step:started')
      this.running.set(goal, { step: String(detail.step ?? 'claimed'), since });
    if (type === 'result:saved') this.running.set(goal, { step: 'landing', since });
    if (type === 'task:moved' && detail.to !== 'in-progress' && detail.to !== 'in-review' && this.running.delete(goal))
      this.ended++;
  }

  timeLeft(waiting: number): string {
    if (this.began === undefined || this.ended < 2 || waiting === 0) return '';
    return ` About ${duration((((Date.now() - this.began) / 1000) * (waiting + this.running.size / 2)) / this.ended)} left.`;
  }
}

/** Shows the board's events as they happen: live on a terminal, and as plain lines elsewhere. Gives its own stop. */
export async function showProgress(terminal: Terminal, { board, scope }: Project): Promise<() => Promise<void>> {
  const { stderr } = process;
  const colours = coloursFor(stderr, terminal.env);
  const live = stderr.isTTY && terminal.env.TERM !== 'dumb' ? createLogUpdate(stderr, { showCursor: true }) : undefined;
  const cycles = new Cycles();
  let after = await lastEventId(board);
  let heading = '';
  let stopped = false;

  function draw(): void {
    const columns = Math.max(20, (stderr.columns || 80) - 1);
    const rows = [...cycles.running].slice(0, Math.max(1, (stderr.rows || 24) - 4)).map(([goal, { step, since }]) => {
      const tail = `  ${printable(step)}  ${duration((Date.now() - since) / 1000)}`;
      const room = Math.max(8, columns - tail.length - 2);
      return `  ${goal.length > room ? `${goal.slice(0, room - 1)}…` : goal}${colours.dim(tail)}`;
    });
    if (rows.length > 0) live?.([heading, ...rows].join('\n'));
    else live?.clear();
  }

  async function poll(count: boolean): Promise<void> {
    for (let events = await eventsAfter(board, after); events.length > 0; events = await eventsAfter(board, after)) {
      for (const event of events) {
        after = event.id;
        cycles.see(event);
        const line = lineFor(event);
        if (line && !(live && event.type === 'result:landed')) terminal.report(line);
      }
    }
    if (!live) return;
    if (count || heading === '') {
      const counts = await tally(board, scope);
      heading = countsLine(counts.outcomes, colours) + cycles.timeLeft(counts.waiting);
    }
    draw();
  }

  if (live) {
    terminal.divert((line) => {
      live.clear();
      stderr.write(`${line}\n`);
    });
  }
  const stop = new AbortController();
  const polling = (async () => {
    for (let polls = 0; !stopped; polls++) {
      await sleep(POLL_MS, undefined, { signal: stop.signal }).catch(() => (stopped = true));
      // A display that misses a poll catches up on the next.
      await poll(polls % POLLS_PER_COUNT === 0).catch(() => undefined);
    }
  })();
  return async () => {
    stop.abort();
    await polling;
    live?.clear();
    terminal.divert();
  };
}
