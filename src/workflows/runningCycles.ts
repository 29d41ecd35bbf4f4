import { ParentClosePolicy, startChild, uuid4, workflowInfo } from '@temporalio/workflow';
import type { Plan } from '../core/cycle/cycle.js';
import type { CycleStart, Fault, ParsedSwarmInput } from '../core/cycle/inputs.js';
import { firstAttributes } from '../core/cycle/searchAttributes.js';
import { stoppedByPerson, faultOf } from './failures.js';
import { proveCycle } from './proveCycle.js';
import { startCycles } from './startCycles.js';

/** One fault may be peculiar to its goal. This many in a row mean that infrastructure is failing. */
const FAULTS_TO_STOP = 2;
/** How long a standing swarm waits after a fault before it starts that goal, or any, again. A run stops instead. */
const COOL_DOWN_MS = 30_000;
/** Bounds the state that continue-as-new carries. With this many faults the swarm is starting nothing anyway. */
const KEPT_FAULTS = 100;
/** How many cycles one `startCycles` workflow starts. */
const SHARE = 50;

/** The cycles that one execution of the swarm has started. They outlive it. */
export class RunningCycles {
  /** The goals of its own cycles, and of those that its `startCycles` workflows have yet to see claimed. */
  readonly running = new Set<string>();
  started = 0;
  /** Requested, and not yet started. Temporal drops these if their parent continues as new. */
  starting = 0;
  ended = 0;
  /** Its `startCycles` workflows that have not ended. */
  starters = 0;
  private lastSaved: number | undefined;

  constructor(private readonly state: ParsedSwarmInput) {}

  /** Infrastructure is failing, so another cycle would only fail too. */
  get failing(): boolean {
    return this.state.brokeAt !== undefined && this.isRecent(this.state.brokeAt);
  }

  /** The goals whose cycles were broken off, and are not to be started again yet. */
  coolingDown(): string[] {
    this.state.faults = this.state.faults.filter((fault) => this.isRecent(fault.at));
    return this.state.faults.map((fault) => fault.goal);
  }

  start(goals: string[], { cheap, selected, divided }: Plan): void {
    const common = { cheap, selected, swarm: workflowInfo().workflowId };
    const cycleFor = (goal: string): CycleStart => ({
      goal,
      workflowId: `prove-${goal}-${uuid4().slice(0, 6)}`,
      request: this.state.only ? { goal, ...common } : { offered: goal, ...common },
    });
    for (const goal of goals) this.running.add(goal);
    this.started += goals.length;
    if (!divided) return goals.forEach((goal) => void this.run(cycleFor(goal)));
    for (let at = 0; at < goals.length; at += SHARE) void this.delegate(goals.slice(at, at + SHARE).map(cycleFor));
    // It does not hear of these cycles' ends, but a new result shows that some are ending well.
    if (this.lastSaved !== undefined && this.lastSaved !== divided.lastSaved) this.state.faultsInRow = 0;
    this.lastSaved = divided.lastSaved;
  }

  private async run({ goal, workflowId, request }: CycleStart): Promise<void> {
    try {
      const child = startChild(proveCycle, {
        workflowId,
        args: [request],
        parentClosePolicy: ParentClosePolicy.ABANDON,
        typedSearchAttributes: firstAttributes(request),
      });
      await (await this.counted(child)).result();
      this.state.faultsInRow = 0;
    } catch (error) {
      if (!stoppedByPerson(error)) this.recordFault(faultOf(workflowId, goal, error));
    } finally {
      this.running.delete(goal);
      this.ended++;
    }
  }

  private async delegate(cycles: CycleStart[]): Promise<void> {
    const workflowId = `${workflowInfo().workflowId}-start-${uuid4().slice(0, 8)}`;
    this.starters++;
    try {
      const child = startChild(startCycles, {
        workflowId,
        args: [{ cycles }],
        parentClosePolicy: ParentClosePolicy.ABANDON,
      });
      await (await this.counted(child)).result();
    } catch {
      // Goals that are still unclaimed are offered again, and no goal can be claimed twice.
    } finally {
      for (const { goal } of cycles) this.running.delete(goal);
      this.starters--;
    }
  }

  private counted<T>(start: Promise<T>): Promise<T> {
    this.starting++;
    return start.finally(() => this.starting--);
  }

  recordFault(fault: Fault): void {
    if (this.state.faults.some(({ cycle }) => cycle === fault.cycle)) return;
    this.state.faults = [...this.state.faults, fault].slice(-KEPT_FAULTS);
    if (fault.fatal || ++this.state.faultsInRow >= FAULTS_TO_STOP) this.state.brokeAt = fault.at;
  }

  private isRecent(time: number): boolean {
    return !this.state.standing || Date.now() - time < COOL_DOWN_MS;
  }
}
