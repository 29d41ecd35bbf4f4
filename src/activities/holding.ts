import { Context } from '@temporalio/activity';
import type { Task } from '../board/schema.js';
import { asHolder, Superseded, type TaskPatch } from '../board/tasks/tasks.js';
import type { Step, Ticket } from '../core/cycle/cycle.js';
import { UnworkableGoal, type Opened } from '../layout/layout.js';
import { HEARTBEAT_MS } from './guard.js';
import { release, worktreeOf } from './release.js';
import type { Services } from './services.js';

/** The provider has changed since the cycle began. Its goal is released, and claimed again under the new one. */
export class MissingProver extends Error {}

/** A claim, while one of its steps runs. */
export interface Held {
  services: Services;
  ticket: Ticket;
  task: Task;
  runId: string;
  /** Fires when the step is cancelled, the run is stopped or the claim is lost. */
  signal: AbortSignal;
}

/** Runs a step under a claim, and keeps its lease alive. A step repeated after its result was saved does nothing. */
export async function holding(services: Services, ticket: Ticket, step: (held: Held) => Promise<Step>): Promise<Step> {
  const { project, settings, worker } = services;
  if (ticket.project !== project.id) throw new Superseded(ticket.goal);
  const renew = (patch: TaskPatch = {}): Promise<Task> => {
    const lease_until = Date.now() + settings.leaseSeconds * 1000;
    return asHolder(project.board, ticket, { ...patch, lease_until }, async (_, task) => task);
  };
  const task = await renew({ worker: worker.id, worktree: worktreeOf(services, ticket) });
  if (task.state === 'in-review') return { kind: 'saved' };

  const lost = new AbortController();
  const signal = AbortSignal.any([lost.signal, services.interrupted, Context.current().cancellationSignal]);
  const renewing = setInterval(() => {
    // Any other fault is the board's, and the next beat tries again.
    renew().catch((error: unknown) => error instanceof Superseded && lost.abort(error));
  }, HEARTBEAT_MS);
  worker.active.add(ticket.goal);
  try {
    signal.throwIfAborted();
    return await step({ services, ticket, task, runId: task.run_id!, signal });
  } catch (error) {
    throw lost.signal.aborted ? lost.signal.reason : error;
  } finally {
    clearInterval(renewing);
    worker.active.delete(ticket.goal);
  }
}

/** `holding`, for a step that needs the goal's text. A goal that is gone, or does not compile, is released. */
export function working(
  services: Services,
  ticket: Ticket,
  step: (held: Held, opened: Opened) => Promise<Step>,
): Promise<Step> {
  return holding(services, ticket, async (held) => {
    try {
      const opened = await services.project.layout.open(ticket.goal);
      if (opened) return await step(held, opened);
      return await release(services, { ticket, reason: 'The goal is no longer in the project.', as: 'passed' });
    } catch (error) {
      if (error instanceof MissingProver) return release(services, { ticket, reason: error.message, as: 'unfinished' });
      if (!(error instanceof UnworkableGoal)) throw error;
      return release(services, { ticket, reason: error.message, as: 'unworkable' });
    }
  });
}
