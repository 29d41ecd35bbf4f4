import { ParentClosePolicy, startChild, uuid4 } from '@temporalio/workflow';
import type { z } from 'zod';
import type { CycleInput, Fault, SwarmInput } from '../core/cycle/cycle.js';
import { byPerson, faultOf } from './failures.js';
import { proveCycle } from './proveCycle.js';

/** One cycle's fault may be its goal's doing. This many in a row are the machine's. */
const FAULTS_TO_BREAK = 2;
/** How long a standing swarm leaves a goal, or itself, alone after a fault. A run stops instead. */
const REST_MS = 30_000;

/** The cycles that one execution of the swarm has started. They outlive it. */
export class RunningCycles {
  readonly running = new Set<string>();
  started = 0;
  /** Asked for, and not yet begun. Temporal drops these if their parent goes. */
  starting = 0;
  ended = 0;

  constructor(private readonly state: z.output<typeof SwarmInput>) {}

  /** Infrastructure is failing, so another cycle would only fail too. */
  get broken(): boolean {
    return this.state.brokeAt !== undefined && this.isRecent(this.state.brokeAt);
  }

  /** The goals whose cycles were broken off, and are not to be started again yet. */
  resting(): string[] {
    this.state.faults = this.state.faults.filter((fault) => this.isRecent(fault.at));
    return this.state.faults.map((fault) => fault.goal);
  }

  async run(goal: string): Promise<void> {
    const request: CycleInput = this.state.only ? { goal } : { offered: goal };
    const workflowId = `prove-${goal}-${uuid4().slice(0, 6)}`;
    this.running.add(goal);
    this.started++;
    this.starting++;
    try {
      const child = startChild(proveCycle, {
        workflowId,
        args: [request],
        parentClosePolicy: ParentClosePolicy.ABANDON,
      });
      await (await child.finally(() => this.starting--)).result();
      this.state.faultsInRow = 0;
    } catch (error) {
      if (!byPerson(error)) this.note(faultOf(workflowId, goal, error));
    } finally {
      this.running.delete(goal);
      this.ended++;
    }
  }

  note(fault: Fault): void {
    if (this.state.faults.some(({ cycle }) => cycle === fault.cycle)) return;
    this.state.faults.push(fault);
    if (fault.fatal || ++this.state.faultsInRow >= FAULTS_TO_BREAK) this.state.brokeAt = fault.at;
  }

  private isRecent(time: number): boolean {
    return !this.state.standing || Date.now() - time < REST_MS;
  }
}
