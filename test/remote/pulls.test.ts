import { waitingRuns } from '../../src/board/tasks/results.js';
import { resumeTask } from '../../src/board/tasks/savedWork.js';
import { awaitingMerge } from '../../src/board/tasks/reviews.js';
import { readTask } from '../../src/board/tasks/tasks.js';
import { reopenGoals } from '../../src/layout/landing.js';
import { validateFolder } from '../../src/records/validate.js';
import { waitAfter } from '../../src/remote/github/client.js';
import { git } from '../support/gitRemote.js';
import { FAILED, onGitHub, SPLIT, theirProof } from './support.js';

const BY_HAND = { UNSORRY_AUTO_MERGE: 'off' };

test('each kind of result lands by its own pull request once GitHub knows that it can, as does a reopening', async () => {
  const { remote, hub, ours } = await onGitHub();
  remote.onPush('! grep -q refs/heads/main');
  hub.unknownReads = 2;
  await ours.save('one');
  await ours.save('two', FAILED);
  await ours.save('both', SPLIT);
  await ours.land();
  await reopenGoals(ours, ['both'], 'Another prover is here.');
  expect(remote.log().reverse()).toEqual([
    'Seed',
    'prove(one): proof by pod-a (#1)',
    'affinity(two): failed run by pod-a (#2)',
    'decompose(both): sub-lemmas by pod-a (#3)',
    'Reopen both (#4)',
  ]);
  expect(hub.calls.filter((call) => call.includes('/pulls/1')).slice(0, 4)).toEqual([
    'GET /pulls/1 200',
    'GET /pulls/1 304',
    'GET /pulls/1 200',
    'PUT /pulls/1/merge 200',
  ]);
  expect([await ours.state('one'), (await ours.goal('both')).status, remote.branches()]).toEqual([
    'done',
    'open',
    ['main'],
  ]);
  expect(await validateFolder(remote.clone())).toEqual([]);
});

test('with automatic merging off a task waits, holding no cycle, until git shows its result', async () => {
  const { remote, hub, ours } = await onGitHub(BY_HAND);
  await ours.save('both', SPLIT);
  await ours.save('one');
  await ours.land();
  await ours.layout.sync();
  expect([(await awaitingMerge(ours.board)).sort(), await waitingRuns(ours.board)]).toEqual([['both', 'one'], []]);
  expect([await ours.land(), remote.log(), await ours.state('one')]).toEqual([0, ['Seed'], 'in-review']);

  hub.merge(1);
  remote.commit(theirProof('one'));
  await ours.layout.sync();
  expect([await ours.state('one'), await ours.goal('both')]).toMatchObject(['done', { status: 'blocked' }]);
  expect(await awaitingMerge(ours.board)).toEqual([]);
  for (let asked = 0; asked < 2; asked++) await reopenGoals(ours, ['both'], 'Another prover is here.');
  expect([hub.pulls.length, await ours.events('goal:reopened')]).toEqual([3, []]);
});

test('a result that a person merges and at once takes out makes its goal new work', async () => {
  const { remote, hub, ours } = await onGitHub(BY_HAND);
  await ours.save('one');
  await ours.land();
  hub.merge(1);
  git(remote.path, 'update-ref', 'refs/heads/main', 'main^');
  await ours.layout.sync();
  expect([await ours.state('one'), await ours.goal('one')]).toMatchObject(['todo', { affinity: 0, handled: 0 }]);
});

test('a refused push, a closed API and a lost answer lose no proof and open no second pull request', async () => {
  const { remote, hub, ours } = await onGitHub();
  await ours.save('one');
  remote.onPush('exit 1');
  await expect(ours.land()).rejects.toThrow(/git push failed/);
  remote.onPush('exit 0');
  hub.intercept = () => [503, { message: 'Unavailable' }];
  await expect(ours.land()).rejects.toThrow(/gave no answer/);
  hub.intercept = (call, answer) =>
    call === 'POST /pulls' ? answer() && [502, { message: 'Bad Gateway' }] : undefined;
  await expect(ours.land()).rejects.toThrow(/gave no answer/);
  expect(await ours.state('one')).toBe('in-review');
  await ours.land();
  expect([await ours.state('one'), hub.pulls.length, remote.log().length]).toEqual(['done', 1, 2]);
});

test('a pull request that a person closes pauses its task, and resuming opens the same one', async () => {
  const { hub, ours } = await onGitHub(BY_HAND);
  await ours.save('one');
  await ours.land();
  hub.pulls[0].state = 'closed';
  await ours.layout.sync();
  await ours.land();
  const task = await readTask(ours.board, 'one');
  expect([task, hub.pulls]).toMatchObject([
    { state: 'paused', reason: expect.stringContaining('#1 was closed') },
    [{ state: 'closed' }],
  ]);
  await resumeTask(ours.board, task, 'person');
  await ours.land();
  expect([await awaitingMerge(ours.board), hub.pulls]).toMatchObject([['one'], [{ state: 'open' }]]);
});

test('no request is made while a rate limit lasts, and a bad token stops the run', async () => {
  const { hub, ours } = await onGitHub();
  await ours.save('one');
  hub.intercept = () => [403, { message: 'You have exceeded a secondary rate limit.' }, { 'retry-after': '90' }];
  await expect(ours.land()).rejects.toMatchObject({ retryAfterMs: 90_000, fatal: false });
  const made = hub.calls.length;
  await expect(ours.land()).rejects.toThrow(/rate limit lifts/);
  await ours.layout.sync();
  expect(hub.calls).toHaveLength(made);

  await ours.board.deleteFrom('turns').execute();
  hub.intercept = () => [401, { message: 'Bad credentials' }];
  await expect(ours.land()).rejects.toMatchObject({
    fatal: true,
    message: expect.stringContaining('Check that GITHUB_TOKEN'),
  });
  hub.intercept = undefined;
  await ours.land();
  expect(await ours.state('one')).toBe('done');
});

const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1000', date: new Date(700_000).toUTCString() };
test.each([
  [300, { status: 403, headers: spent }, 0],
  [300, { status: 200, headers: spent }, 0],
  [300, { status: 429, headers: { ...spent, 'retry-after': '5' } }, 0],
  [5, { status: 429, headers: { 'retry-after': '5', 'x-ratelimit-remaining': '9', 'x-ratelimit-reset': '1000' } }, 0],
  [60, { status: 403, headers: {}, message: 'You have exceeded a secondary rate limit.' }, 0],
  [240, { status: 429, headers: {} }, 2],
  [0, { status: 403, headers: {}, message: 'Resource not accessible by integration' }, 0],
])('GitHub is left alone for %d s after %j', (seconds, answer, strikes) => {
  expect(waitAfter(answer, strikes, 0)).toBe(seconds * 1000);
});
