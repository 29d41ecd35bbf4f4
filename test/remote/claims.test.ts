import { candidates } from '../../src/board/goals/selection.js';
import { validateFolder } from '../../src/records/validate.js';
import { claimPath, renderClaim } from '../../src/remote/claimRecords.js';
import { githubServer } from '../support/githubServer.js';
import { git } from '../support/gitRemote.js';
import { newRemote, open, pod, theirProof } from './support.js';

const claim = (goal, agent, secondsAgo = 0) => ({
  [claimPath(goal, agent)]: renderClaim(goal, agent, Date.now() - secondsAgo * 1000),
});
const free = ({ board }) => candidates(board, 'viable', { scope: '' });
const claimsOn = (remote) => remote.paths('claims').filter((path) => path.startsWith('claims/'));

function withClaims(...claims) {
  const remote = newRemote();
  remote.commit(Object.assign({ 'README.md': '' }, ...claims), 'claims');
  return remote;
}

test('live claims and queued branches hold their goals, until they go', async () => {
  const crlf = `\uFEFF${renderClaim('one', 'them', Date.now()).replaceAll('\n', '\r\n')}`;
  const remote = withClaims(
    { 'claims/one.them.aisp': crlf, 'claims/twin.them.aisp': 'garbled' },
    claim('two', 'them', 601),
  );
  remote.commit({}, 'queued/prove/both/them-1');
  const ours = await pod(remote);
  expect(await free(ours)).toEqual(['twin', 'two']);

  const unset = await open(remote.clone());
  await unset.layout.sync();
  expect(await free(unset)).toEqual(['twin', 'two']);

  remote.commit({ 'claims/one.them.aisp': null }, 'claims');
  git(remote.path, 'branch', '-D', 'queued/prove/both/them-1');
  await ours.layout.sync();
  expect(await free(ours)).toHaveLength(4);
});

test('open pull requests hold their goals from any page, and the last list outlasts a closed API', async () => {
  const remote = newRemote();
  const hub = await githubServer(remote);
  for (const title of ['prove(one): theirs', ...Array(230).fill('docs: prove(two): no'), 'prove(both): theirs'])
    hub.openFromFork(title);
  const ours = await pod(remote, hub.env);
  await ours.layout.sync();
  expect(hub.calls).toEqual([200, 200, 200, 304, 304, 304].map((status) => `GET /pulls ${status}`));
  expect(await free(ours)).toEqual(['twin', 'two']);

  hub.intercept = () => [503, { message: 'Unavailable' }];
  await ours.layout.sync();
  expect([await free(ours), ours.reported]).toEqual([
    ['twin', 'two'],
    [expect.stringContaining('could not be listed')],
  ]);
  hub.intercept = undefined;
  hub.pulls[0].state = 'closed';
  await ours.layout.sync();
  expect(await free(ours)).toEqual(['one', 'twin', 'two']);
});

test('of swarms that claim a goal at once one holds it, though all kept the default name', async () => {
  const remote = withClaims();
  const swarms = [await pod(remote), await pod(remote), await pod(remote)];
  const answers = await Promise.all(swarms.map(({ claims }) => claims.publish('one')));
  const [path, ...others] = claimsOn(remote);
  expect(others).toEqual([]);
  const lost = path.split('.')[1];
  expect(answers.filter(Boolean)).toEqual([lost, lost]);
  expect(await free(swarms[answers.findIndex(Boolean)])).not.toContain('one');
  const root = remote.clone();
  git(root, 'switch', '-q', 'claims');
  expect(await validateFolder(root)).toEqual([]);
});

test('claims share a push, can be repeated, and are withdrawn on release and after landing', async () => {
  const remote = withClaims();
  const ours = await pod(remote, { UNSORRY_AGENT: 'us' });
  await Promise.all(['one', 'two'].map(ours.claims.publish));
  expect(await ours.claims.publish('one')).toBeUndefined();
  expect([claimsOn(remote), remote.log('claims').length]).toEqual([['claims/one.us.aisp', 'claims/two.us.aisp'], 2]);
  await ours.claims.withdraw('two');
  await ours.save('one');
  await ours.land();
  expect(claimsOn(remote)).toEqual([]);
  expect(remote.paths().filter((path) => path.startsWith('claims'))).toEqual([]);

  remote.commit(theirProof('two'));
  expect(await ours.claims.publish('two')).toEqual(expect.any(String));
});

test("a long cycle's claim is renewed unless a rival has taken it, and one left over is cleared", async () => {
  const remote = withClaims(
    claim('one', 'us', 400),
    claim('two', 'us', 400),
    claim('both', 'us', 700),
    claim('both', 'them'),
  );
  const ours = await pod(remote, { UNSORRY_AGENT: 'us' });
  const before = remote.files('claims/', 'claims');
  await ours.begin('one');
  await ours.begin('both');
  await ours.remote.claims.renew();
  const { 'claims/one.us.aisp': renewed, ...rest } = remote.files('claims/', 'claims');
  expect(renewed > before['claims/one.us.aisp']).toBe(true);
  expect(rest).toEqual(Object.fromEntries(Object.entries(before).filter(([path]) => path.includes('both'))));
});

test('a refused claim is a fault, and with no claims branch nothing is pushed', async () => {
  const remote = newRemote();
  const ours = await pod(remote);
  expect(await ours.claims.publish('one')).toBeUndefined();
  await ours.claims.withdraw('one');
  expect(remote.branches()).toEqual(['main']);
  remote.commit({}, 'claims');
  remote.onPush('exit 1');
  await ours.layout.sync();
  await expect(ours.claims.publish('one')).rejects.toThrow(/git push failed/);
  await ours.claims.withdraw('one');
});
