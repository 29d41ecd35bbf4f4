import { contents, eventually, unsorry } from '../support/cli.js';
import { printed } from '../support/processes.js';
import { easy, goalFiles, halfEasy, hard, queueOf } from '../support/queues.js';
import { writeFiles } from '../support/scratch.js';
import { temporal, startWorker, statusOf, get, tells, runsOf } from '../support/workers.js';

describe('two workers on one queue, with recovery off', () => {
  const root = queueOf({
    easy: easy('easy'),
    half: halfEasy('half'),
    hard: hard('hard'),
    parked: [easy('parked', 7), -10],
  });
  const byHand = (type, ...args) =>
    temporal.cli('workflow', 'execute', '--task-queue', 'unsorry', '--type', type, ...args);
  const swarm = temporal.client.workflow.getHandle('unsorry-swarm');
  let workers;
  beforeAll(async () => {
    workers = await Promise.all([0, 1].map(() => startWorker(root, ['--budget', '3'], { UNSORRY_RECOVERY: '0' })));
    await eventually(async () => (await runsOf(root)).length >= 5);
  });

  test('prove the easy goal, split the splittable one, demote the hard one and leave the parked one', async () => {
    expect((await runsOf(root)).sort()).toEqual([
      'easy proved',
      'half decomposed',
      'half-s1 proved',
      'half-s2 failed',
      'hard failed',
    ]);
    expect(await temporal.list('WorkflowType = "swarm"')).toHaveLength(1);
  });

  test('the workflow list and the histories tell the story', async () => {
    const cycleOf = (goal) =>
      eventually(async () => (await temporal.list(`UnsorryGoal = "${goal}" and UnsorryStep = "done"`))[0]);
    const [split, demoted] = [await cycleOf('half'), await cycleOf('hard')];
    expect(demoted).toMatchObject({
      workflowId: expect.stringMatching(/^prove-hard-/),
      searchAttributes: { UnsorryOutcome: ['demoted'] },
    });
    const ladder = ['attempt', 'attempt', 'attempt', 'decompose'];
    expect(await temporal.activities(split.workflowId)).toEqual(ladder);
    expect(await temporal.activities(demoted.workflowId)).toEqual([...ladder, 'demote']);
  });

  test('a recovery that is started by hand proves the parked goal, and apply writes it', async () => {
    expect((await byHand('idleRecovery', '--input', '{"goal":"parked"}')).stdout).toContain('parked is proved.');
    await unsorry(['apply', root]);
    expect(contents(root)['library/Unsorry/Parked.lean']).toMatch(/theorem parked .*\n {2}(?!sorry)/);
  });

  test('with no input it takes the least buried goal, though that has had its turn', async () => {
    expect((await byHand('idleRecovery')).stdout).toMatch(/(?:half-s2|hard) was not proved, and has been demoted/);
    expect((await byHand('sweep')).exitCode).toBe(0);
  });

  test.each([
    ['proveCycle', '{"goal":"nothing"}', 'There is no goal nothing.'],
    ['idleRecovery', '{"goal":"easy"}', 'easy is already proved.'],
    ['proveCycle', '{"gaol":"easy"}', 'Bad input'],
    ['idleRecovery', '"../easy"', 'Bad input'],
  ])('%s with %s ends at once, and says why', async (type, input, reason) => {
    expect((await byHand(type, '--input', input)).stdout).toContain(reason);
  });

  test('a paused swarm shows a new goal in its pool, and proves it when it is resumed', async () => {
    await swarm.signal('pause');
    writeFiles(root, goalFiles({ fresh: easy('fresh', 9) }));
    await eventually(async () => (await swarm.query('pools')).viable.first.includes('fresh'));
    expect(await swarm.query('pools')).toMatchObject({ paused: true, running: expect.not.arrayContaining(['fresh']) });
    const told = await tells(workers[0], 'paused');
    const [status, pools] = [await statusOf(root), await swarm.query('pools')];
    expect(status.waiting).toEqual([told]);
    expect(status.pools).toMatchObject({ viable: pools.viable.count, parked: pools.parked.count });
    expect(pools.parked).toMatchObject({ claimable: 0, first: expect.arrayContaining(['hard']) });
    const following = unsorry(['run', root], { env: { TEMPORAL_ADDRESS: temporal.address } });
    await printed(following, /The swarm is paused.*--name resume/);
    following.kill('SIGKILL');
    // `startCycles` ends though its cycle leaves the goal untaken, and it starts no cycle twice.
    const cycles = [
      { goal: 'fresh', workflowId: 'prove-absent', request: { offered: 'absent', swarm: 'unsorry-swarm' } },
    ];
    for (let round = 0; round < 2; round++)
      expect((await byHand('startCycles', '--input', JSON.stringify({ cycles }))).exitCode).toBe(0);
    expect(await temporal.list('WorkflowId = "prove-absent"')).toHaveLength(1);
    await swarm.signal('resume');
    await eventually(async () => (await runsOf(root)).includes('fresh proved'));
  });

  test('a worker serves its metrics and health on loopback', async () => {
    const { metrics } = workers[0];
    expect(metrics).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect((await fetch(`${metrics}/readyz`)).status).toBe(200);
    expect((await (await fetch(`${metrics}/metrics`)).text()).match(/^unsorry_goals.*"proved".*/m)[0]).toMatch(/ 3$/);
    const proved = async (worker) => /^unsorry_cycles_total.*"proved".* (\d+)$/m.exec(await get(worker, '/metrics'))[1];
    await eventually(async () => Number(await proved(workers[0])) + Number(await proved(workers[1])) === 4);
  });

  test("another project's worker refuses the task queue", async () => {
    const other = await unsorry(['worker', queueOf({ easy: easy('easy') })], {
      env: { TEMPORAL_ADDRESS: temporal.address },
    });
    expect(other).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('belongs to another project') });
  });

  test('SIGTERM ends a worker cleanly, and all that it logged is JSON', async () => {
    for (const { child } of workers) child.kill('SIGTERM');
    for (const { child } of workers) {
      const { exitCode, stderr } = await child;
      expect(exitCode).toBe(0);
      expect(
        stderr
          .trimEnd()
          .split('\n')
          .map((line) => JSON.parse(line).msg),
      ).toContain('The worker has stopped.');
    }
  });
});

test('a worker with many slots has its cycles started for the swarm, once each', async () => {
  const names = ['wide1', 'wide2', 'wide3'];
  const root = queueOf(Object.fromEntries(names.map((name, index) => [name, easy(name, index + 1)])));
  const { child } = await startWorker(root, [], { UNSORRY_CYCLES: '33', UNSORRY_TASK_QUEUE: 'wide' });
  const completed = (type) =>
    temporal.list(`TaskQueue = "wide" and WorkflowType = "${type}" and ExecutionStatus = "Completed"`);
  await eventually(
    async () => (await completed('proveCycle')).length >= 3 && (await completed('startCycles')).length > 0,
  );
  expect((await runsOf(root)).sort()).toEqual(names.map((name) => `${name} proved`));
  const cycles = await completed('proveCycle');
  expect(cycles.map(({ searchAttributes }) => searchAttributes.UnsorryGoal[0]).sort()).toEqual(names);
  child.kill('SIGKILL');
});
