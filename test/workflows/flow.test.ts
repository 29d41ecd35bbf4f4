import { execFileSync } from 'node:child_process';
import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { NativeConnection, Worker } from '@temporalio/worker';
import { startBackupHeartbeats } from '../../src/activities/backupHeartbeats.js';
import { createActivities } from '../../src/activities/index.js';
import { Problems } from '../../src/activities/problems.js';
import { resultOf } from '../../src/run/temporal.js';
import { swarmQueues } from '../../src/worker.js';
import { eventually } from '../support/cli.js';
import { tools } from '../support/lean.js';
import { temporalServer } from '../support/temporal.js';
import { claimOn, scriptedWorker } from './support.js';

const server = await temporalServer({ registered: true });
const worker = await scriptedWorker(server);
afterAll(async () => {
  await worker.close();
  await server.close();
});

const failed = () => ({ kind: 'failed' });
const saved = () => ({ kind: 'saved' });
const throwing =
  (type, nonRetryable = true) =>
  () => {
    throw ApplicationFailure.create({ message: 'It broke.', type, nonRetryable, nextRetryDelay: 1 });
  };
const inTurn =
  (...answers) =>
  (request) =>
    (answers.length > 1 ? answers.shift() : answers[0])(request);

test('a step heartbeats while its thread is blocked', async () => {
  const [program, errors] = [await tools.temporal(), []];
  const target = { connection: { address: server.address }, namespace: 'default', identity: 'blocked' };
  const backup = startBackupHeartbeats(target, (error) => errors.push(error));
  /** Never lets the event loop turn until Temporal has had a heartbeat, or has given the step up. */
  function block() {
    const { activityId, workflowExecution } = Context.current().info;
    const describe = ['workflow', 'describe', '-w', workflowExecution.workflowId, '--address', server.address];
    for (;;) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
      const [step] = JSON.parse(execFileSync(program, [...describe, '-o', 'json'])).pendingActivities ?? [];
      if (step?.activityId !== activityId) return 'released';
      if (step.lastHeartbeatTime) return 'proved';
    }
  }
  // On a starved machine, the first try may time out while the backup loads its client.
  const landSaved = inTurn(block, block, () => 'released');
  const { landWaiting } = createActivities({ worker: { backup, problems: new Problems() }, landSaved });
  const { handle } = await worker.start('proveCycle', {}, { land: landWaiting });
  const { outcome } = await handle.result().finally(backup.close);
  expect({ outcome, errors }).toEqual({ outcome: 'proved', errors: [] });
});

describe('a prove cycle', () => {
  test.each([
    ['stops at the first attempt that proves', { attempt: inTurn(failed, saved) }, 'attempt attempt land'],
    [
      'splits when the ladder is spent',
      { attempt: failed, decompose: saved },
      'attempt attempt attempt decompose land',
    ],
    ['demotes when there is no split', { attempt: failed }, 'attempt attempt attempt decompose demote land'],
    [
      'reassembles with no attempt',
      { claim: () => claimOn('g', { reassemble: true }), reassemble: saved },
      'reassemble land',
    ],
    [
      'neither splits nor demotes after a cheap attempt',
      { claim: () => claimOn('g', { ladder: [{ cheap: true }], releaseAfter: 'cheap' }), attempt: failed },
      'attempt release',
    ],
    ['leaves a goal with no budget as it is', { claim: () => claimOn('g', { ladder: [] }) }, 'release'],
    [
      'retries an outage, which uses up no attempt',
      { attempt: inTurn(throwing('Infrastructure', false), saved) },
      'attempt attempt land',
    ],
    [
      'chooses again after a lost race',
      {
        claim: inTurn(
          () => ({ kind: 'refused' }),
          () => claimOn('h'),
        ),
      },
      'select claim attempt land',
    ],
    ['ends quietly when it has been superseded', { attempt: throwing('Superseded') }, 'attempt release'],
  ])('%s', async (_, script, steps) => {
    const cycle = await worker.start('proveCycle', undefined, script);
    await cycle.handle.result();
    expect(cycle.steps()).toBe(`select claim ${steps}`);
  });

  const fromSwarm = { offered: 'g', selected: true, swarm: 'gone' };

  test('that the swarm has selected has one activity, and takes its other steps within its workflow tasks', async () => {
    const cycle = await worker.start('proveCycle', fromSwarm);
    expect(await cycle.handle.result()).toMatchObject({ outcome: 'proved' });
    expect(cycle.steps()).toBe('claim attempt land');
    expect(await server.activities(cycle.handle.workflowId)).toEqual(['attempt']);
  });

  test('takes such a step again as an activity when it fails', async () => {
    const down = throwing('Infrastructure', false);
    const script = { claim: inTurn(down, () => claimOn('g')), land: inTurn(down, () => 'proved') };
    const cycle = await worker.start('proveCycle', fromSwarm, script);
    expect(await cycle.handle.result()).toMatchObject({ outcome: 'proved' });
    expect(await server.activities(cycle.handle.workflowId)).toEqual(['claim', 'attempt', 'land']);
  });

  test('fails, and demotes nothing, when an outage outlasts its tries', async () => {
    const cycle = await worker.start('proveCycle', undefined, { attempt: throwing('Infrastructure', false) });
    await expect(cycle.handle.result()).rejects.toThrow();
    expect(cycle.steps()).toBe('select claim attempt attempt release');
    expect(cycle.calls.at(-1)[1]).toMatchObject({ as: 'unfinished', reason: 'It broke.' });
  });

  test('is waited for across a long poll that breaks, as one does in a sleep', async () => {
    let prove;
    const proved = new Promise((resolve) => (prove = resolve));
    const { handle } = await worker.start('proveCycle', undefined, { attempt: () => proved.then(saved) });
    const brokenPoll = () => server.client.withDeadline(Date.now() + 100, () => handle.result()).finally(prove);
    expect(await resultOf({ ...handle, result: inTurn(brokenPoll, () => handle.result()) })).toMatchObject({
      outcome: 'proved',
    });
  });

  test('recovers a parked goal in a child workflow when no viable one is free', async () => {
    const select = ({ pool }) =>
      pool === 'viable' ? { kind: 'none', recover: true } : { kind: 'goal', goal: 'parked' };
    const cycle = await worker.start('proveCycle', undefined, { select });
    expect(await cycle.handle.result()).toEqual({ outcome: 'proved', goal: 'parked', summary: 'parked is proved.' });
    expect(await server.activities(`recover-${cycle.handle.workflowId}`)).toEqual([
      'select',
      'claim',
      'attempt',
      'land',
    ]);
    expect(cycle.calls[2]).toEqual(['claim', { goal: 'parked', named: false, byHand: false }]);
  });

  test('fails at once on bad input', async () => {
    const cycle = await worker.start('proveCycle', { goal: 'Not An Id' });
    await expect(cycle.handle.result()).rejects.toMatchObject({
      cause: { message: expect.stringMatching(/goal: a goal id is made of/) },
    });
    expect(cycle.steps()).toBe('');
  });
});

test('workflow code has no limit on the clock, which a sleep would pass', async () => {
  const [options] = swarmQueues({ worker: { slots: 1 }, settings: { taskQueue: 'unused' } }, { standing: true });
  const connection = await NativeConnection.connect({ address: server.address });
  const created = await Worker.create({ ...options, connection });
  await created.runUntil(async () => {});
  await connection.close();
  expect(created.options.isolateExecutionTimeoutMs).toBe(2 ** 32 - 1);
});

describe('the swarm', () => {
  /** A board of goals with room for two cycles, or for `slots`. */
  function boardOf(count, more = {}, { slots = 2, ...plan } = {}) {
    const open = new Set(Array.from({ length: count }, (_, index) => `g${index}`));
    const inFlight = new Set();
    const board = { landed: [], most: 0 };
    board.script = {
      plan({ running, except }) {
        const free = slots - new Set([...running, ...inFlight]).size;
        const offers = [...open].filter((goal) => ![...running, ...except].includes(goal));
        return { free, offers: offers.slice(0, free), inFlight: inFlight.size, ...plan };
      },
      yetToClaim: ({ cycles }) => cycles.map(({ goal }) => goal).filter((goal) => open.has(goal)),
      claim({ goal }) {
        if (!open.delete(goal)) return { kind: 'refused', reason: 'It is taken.' };
        board.most = Math.max(board.most, inFlight.add(goal).size);
        return claimOn(goal);
      },
      release: ({ ticket }) => (inFlight.delete(ticket.goal), open.add(ticket.goal), { kind: 'released' }),
      land: ({ goal }) => (inFlight.delete(goal), board.landed.push(goal), 'proved'),
      ...more,
    };
    return board;
  }

  test('works through every goal within its capacity, across continue-as-new', async () => {
    const board = boardOf(7);
    const { handle } = await worker.start('swarm', { historyEvents: 30 }, board.script);
    expect(await handle.result()).toEqual({ ended: 'finished', faults: [] });
    expect(board.landed.sort()).toEqual(['g0', 'g1', 'g2', 'g3', 'g4', 'g5', 'g6']);
    expect(board.most).toBe(2);
    expect((await handle.describe()).runId).not.toBe(handle.firstExecutionRunId);
  });

  test('starts no more cycles than it was allowed', async () => {
    const board = boardOf(3);
    await (await worker.start('swarm', { maxCycles: 1 }, board.script)).handle.result();
    expect(board.landed).toEqual(['g0']);
  });

  test('stops on a fault that waiting cannot mend, and says why', async () => {
    const board = boardOf(20, { attempt: throwing('Fatal') });
    const { ended, faults } = await (await worker.start('swarm', {}, board.script)).handle.result();
    expect({ ended, reasons: faults.map((fault) => fault.reason) }).toEqual({
      ended: 'stopped',
      reasons: ['It broke.', 'It broke.'],
    });
  });

  test('hears of the fault of a cycle that an earlier execution started', async () => {
    let fail;
    const board = boardOf(1, { attempt: () => new Promise((resolve) => (fail = resolve)).then(throwing('Fatal')) });
    const { handle } = await worker.start('swarm', { historyEvents: 12 }, board.script);
    await eventually(async () => fail && (await handle.describe()).runId !== handle.firstExecutionRunId);
    board.script.attempt = throwing('Superseded');
    fail();
    expect(await handle.result()).toEqual({ ended: 'stopped', faults: [{ goal: 'g0', reason: 'It broke.' }] });
  });

  test('divides its starts between workflows when it is large, and still pauses, answers and hears of faults', async () => {
    let finish;
    const finished = new Promise((resolve) => (finish = resolve));
    const attempt = ({ ticket }) => finished.then(ticket.goal === 'g0' ? throwing('Fatal') : saved);
    const board = boardOf(53, { attempt }, { slots: 52, selected: true, divided: { lastSaved: 0 } });
    const { handle, calls } = await worker.start('swarm', { standing: true }, board.script);
    const pools = () => handle.query('pools');
    await eventually(async () => (await pools()).inFlight === 52 && (await pools()).running.length === 0);
    await handle.signal('pause');
    expect(await pools()).toMatchObject({ paused: true });
    finish();
    const states = () => calls.flatMap(([name, request]) => (name === 'plan' ? request.state : []));
    await eventually(() => board.landed.length === 51 && states().at(-1).resting);
    await handle.signal('stop');
    expect((await handle.result()).faults).toEqual([{ goal: 'g0', reason: 'It broke.' }]);
    expect(calls.filter(([name]) => name === 'claim')).toHaveLength(52);
    const { events } = await handle.fetchHistory();
    const children = events.flatMap(
      (event) => event.childWorkflowExecutionStartedEventAttributes?.workflowType.name ?? [],
    );
    expect(children).toEqual(['startCycles', 'startCycles']);
  });

  test('stands with nothing to do until it is told to stop', async () => {
    const board = boardOf(1);
    const { handle } = await worker.start('swarm', { standing: true }, board.script);
    await eventually(async () => board.landed.length === 1 && (await handle.query('pools')).running.length === 0);
    await handle.signal('stop');
    expect((await handle.result()).ended).toBe('interrupted');
  });
});
