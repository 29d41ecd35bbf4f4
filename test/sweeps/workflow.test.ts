import { keepSchedule } from '../../src/run/sweeps.js';
import { eventually } from '../support/cli.js';
import { acted, closeAll, HOUR, swarmWith, useTemporal, withDeadTask } from './support.js';

useTemporal();
afterEach(closeAll);

test('reconcile-agents ends a cycle that no worker will ever serve, and cancels one on a settled goal', async () => {
  const swarm = await swarmWith(['stray', 'ours', 'settled']);
  for (const goal of ['stray', 'ours']) await swarm.claim(goal).then(() => swarm.age(goal));
  await swarm.claim('settled', { lease_until: Date.now() + HOUR });
  await swarm.board.updateTable('goals').set({ outcome: 'proved' }).where('id', '=', 'settled').execute();
  const cycles = [await swarm.runCycle('stray'), await swarm.runCycle('ours', swarm.settings.taskQueue)];
  const settled = await swarm.runCycle('settled');
  expect(acted(await swarm.survey('stall')).sort()).toEqual([
    ['reconcile-agents', 'settled'],
    ['reconcile-agents', 'stray'],
  ]);
  expect(await Promise.all(cycles.map(async (cycle) => (await cycle.describe()).status.name))).toEqual([
    'TERMINATED',
    'RUNNING',
  ]);
  expect((await settled.fetchHistory()).events.at(-1).workflowExecutionCancelRequestedEventAttributes).toBeTruthy();
  expect(await swarm.state('stray')).toBe('in-progress');
});

test('the workflow takes no input, refuses bad input, and names its evidence in its history', async () => {
  const { swarm } = await withDeadTask();
  await swarm.serve();
  const start = (workflowId, ...args) =>
    swarm.client.workflow.start('sweep', { taskQueue: swarm.settings.taskQueue, workflowId, args });
  const history = async (handle) => handle.result().then(async () => (await handle.fetchHistory()).events);
  const summaries = (await history(await start('stuck'))).map(({ userMetadata }) =>
    Buffer.from(userMetadata?.summary?.data ?? '').toString(),
  );
  expect(summaries).toContainEqual(
    expect.stringMatching(/dead session: holds.*unusable worktree: holds.*no recent activity: holds/),
  );

  const healthy = await start('healthy');
  expect((await history(healthy)).filter((event) => event.activityTaskScheduledEventAttributes)).toHaveLength(1);
  expect((await healthy.result()).summary).toBe('The board is healthy: nothing is stuck.');
  await expect((await start('bad', { goal: 1 })).result()).rejects.toMatchObject({
    cause: { message: expect.stringMatching(/^Bad input/) },
  });
});

test('workers share one schedule, which never overlaps and frees a task by itself', async () => {
  const { swarm } = await withDeadTask();
  await swarm.serve();
  const { client, settings } = swarm;
  await Promise.all([1, 2].map(() => keepSchedule(client, settings, { update: true })));
  const schedule = client.schedule.getHandle(`${settings.taskQueue}-sweep`);
  expect(await schedule.describe()).toMatchObject({
    policies: { overlap: 'SKIP' },
    spec: { intervals: [{ every: 30_000 }] },
  });
  await keepSchedule(client, { ...settings, sweepSeconds: 1 }, { update: true });
  await eventually(async () => (await swarm.state('dead')) === 'todo');
  await schedule.delete();
});
