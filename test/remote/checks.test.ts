import { runSweeps } from '../../src/sweeps/runner.js';
import { FAILED, onGitHub, pod, REMOTE_SWEEPS } from './support.js';

const ACTIONS = { id: 1, slug: 'github-actions' };
let ids = 0;

const ended = (conclusion) => ({ status: conclusion ? 'completed' : 'in_progress', conclusion });
const run = (conclusion, name = 'build', suite = 1) => ({
  id: ++ids,
  name,
  check_suite: { id: suite },
  app: ACTIONS,
  ...ended(conclusion),
});
const suite = (conclusion, runs, app = ACTIONS) => ({ app, latest_check_runs_count: runs, ...ended(conclusion) });
const status = (state, context = 'ci') => ({ context, state });
const runs = (...oldestFirst) => ({ 'check-runs': oldestFirst.toReversed() });
const statuses = (...oldestFirst) => ({ statuses: oldestFirst.toReversed() });
const hundred = (make) => Array.from({ length: 100 }, (_, n) => make('success', `job ${n}`));

const FAILURES = ['failure', 'timed_out', 'cancelled', 'action_required', 'stale'];
const HOLDING = {
  ...Object.fromEntries(FAILURES.map((conclusion) => [conclusion, runs(run(conclusion))])),
  'a run in progress': runs(run(null)),
  'a failed run on the second page': runs(run('failure'), ...hundred(run)),
  'a re-run in progress': runs(run('success'), run(null)),
  'a re-run that failed': runs(run('success'), run('failure')),
  "a failure beside another workflow's job of that name": runs(run('failure'), run('success', 'build', 2)),
  'a failed status': statuses(status('success'), status('failure')),
  'an error status': statuses(status('error')),
  'a pending status': statuses(status('pending')),
  'a failed status on the second page': statuses(status('failure'), ...hundred(status)),
  'a failed status with the name of a run': { ...runs(run('success')), ...statuses(status('failure', 'build')) },
  'a workflow that could not start': { 'check-suites': [suite('startup_failure', 0)] },
  'a workflow between two jobs': { ...runs(run('success')), 'check-suites': [suite(null, 1)] },
};
const PASSING = {
  'skipped and neutral runs': runs(run('skipped', 'a'), run('neutral', 'b'), ...hundred(run)),
  'a re-run that passed': runs(run('failure'), run('success')),
  'a run cancelled for a later one': runs(run('cancelled'), run('success', 'build', 2)),
  'a status that passed in the end': statuses(status('pending'), status('failure', 'CI'), status('success')),
  'an app that checks nothing': { ...runs(run('success')), 'check-suites': [suite(null, 0, { slug: 'other' })] },
};

async function sweep({ project, settings, land }, dryRun = false) {
  const pass = { project, settings, landSaved: land, redact: String, occasion: 'hand', dryRun };
  const { entries } = await runSweeps(pass, REMOTE_SWEEPS);
  return entries.map(({ stage, outcome, words }) => (outcome === 'failed' ? words : stage));
}

const merges = (hub) => hub.calls.filter((call) => call.startsWith('PUT'));

test('no result or change of records is merged, at once or by a sweep, until every check has passed', async () => {
  const { remote, hub, ours } = await onGitHub();
  hub.checksOf = () => HOLDING.failure;
  await ours.save('one');
  await ours.land();
  await ours.store.write('Mend a record', async (draft) => draft.write('README.md', 'Mended'));
  // More often than `review-stall` allows refusals, and from the cache.
  for (let pass = 0; pass < 6; pass++) expect(await sweep(ours)).toEqual([]);
  expect((await ours.events('pull:checks-failed')).map(({ detail }) => detail)).toEqual([
    { pull: 1, reason: expect.stringContaining('["build"]') },
    { pull: 2, reason: expect.stringContaining('["build"]') },
  ]);

  for (const [name, checks] of Object.entries(HOLDING)) {
    hub.checksOf = () => checks;
    expect([name, await sweep(ours)]).toEqual([name, []]);
  }
  for (const [name, checks] of Object.entries(PASSING)) {
    hub.checksOf = () => checks;
    expect([name, await sweep(ours, true)]).toEqual([name, ['merge-pull-request', 'merge-records']]);
  }
  expect([merges(hub), await ours.state('one')]).toEqual([[], 'in-review']);
  await sweep(ours);
  expect([await ours.state('one'), remote.read('README.md')]).toEqual(['done', 'Mended']);
});

test("checks that get no answer hold the merge, and those that the token may not read are taken on GitHub's word", async () => {
  const { hub, ours } = await onGitHub();
  const answer = (status) => (call) => (call.includes('/commits/') ? [status, { message: 'No' }] : undefined);
  hub.intercept = answer(502);
  await ours.save('one');
  await expect(ours.land()).rejects.toThrow(/gave no answer/);
  Object.assign(hub, { intercept: answer(403), mergeableState: 'unstable' });
  expect([await sweep(ours), merges(hub)]).toEqual([[], []]);
  hub.mergeableState = 'clean';
  expect([await sweep(ours), await ours.state('one')]).toEqual([['merge-pull-request'], 'done']);
});

test('a head that moves after its checks were read is not merged, and a rebuilt one needs checks of its own', async () => {
  const { remote, hub, ours } = await onGitHub();
  const branch = await ours.save('one');
  hub.checksOf = () => runs(run('success'));
  hub.intercept = (call) => void (call.endsWith('/merge') && remote.commit({ 'Stray.lean': '' }, branch));
  await ours.land();
  expect(merges(hub)).toEqual(['PUT /pulls/1/merge 409']);

  const moved = remote.tip(branch);
  hub.intercept = undefined;
  hub.checksOf = (ref) => (ref === moved ? runs(run('success')) : {});
  // A worker that starts now has seen no check itself.
  const restarted = await pod(remote, { ...hub.env, UNSORRY_LAND: 'pull-request' }, ours.root);
  expect(await sweep(restarted)).toEqual(['reanchor-branch']);
  expect([merges(hub).length, await ours.state('one')]).toEqual([1, 'in-review']);
  hub.checksOf = () => runs(run('success'));
  await sweep(ours);
  expect(await ours.state('one')).toBe('done');
});

test.each([
  ['a workflow file', ({ remote }) => remote.commit({ '.github/workflows/ci.yml': 'on: pull_request\n' })],
  [
    'a status on its branch',
    ({ hub }) => (hub.checksOf = (ref) => (ref === 'main' ? statuses(status('success')) : {})),
  ],
])('in a repository with %s, a new pull request waits two minutes for its first check', async (_, addCi) => {
  const { remote, hub, ours } = await onGitHub();
  addCi({ remote, hub });
  await ours.save('one', FAILED);
  await ours.land();
  expect([await sweep(ours), merges(hub)]).toEqual([[], []]);
  hub.pulls[0].updated_at = new Date(Date.now() - 130_000).toISOString();
  expect([await sweep(ours), merges(hub)]).toEqual([['merge-pull-request'], ['PUT /pulls/1/merge 200']]);
});
