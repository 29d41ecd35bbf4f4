import { cpSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { readMeta } from '../../src/board/database/meta.js';
import { candidates } from '../../src/board/goals/selection.js';
import { InfrastructureError } from '../../src/core/errors.js';
import { validateFolder } from '../../src/records/validate.js';
import { git } from '../support/gitRemote.js';
import { startPostgres } from '../support/postgres.js';
import { easy, goalFiles, runsIn } from '../support/queues.js';
import { scratch } from '../support/scratch.js';
import { FAILED, newRemote, open, pod, SPLIT, theirProof, PROVED } from './support.js';

let postgres;
beforeAll(async () => (postgres = await startPostgres()));
afterAll(() => postgres.stop());

test('pods share one push on top of the real history, and add nothing but results', async () => {
  const remote = newRemote();
  const shared = { UNSORRY_DATABASE_URL: await postgres.database() };
  const [a, b] = [
    await pod(remote, shared),
    await pod(remote, { ...shared, UNSORRY_REMOTE: `file://${remote.path}/` }),
  ];
  expect(b.id).toBe(a.id);
  const seeded = remote.paths();
  await a.save('one');
  await a.save('two');
  await a.save('twin', FAILED);
  await a.save('both', SPLIT);
  remote.commit({ 'README.md': 'Edited\n' });

  expect(await Promise.all([a.land(), b.land()])).toEqual([4, 4]);
  expect(remote.log()).toEqual(['Land 4 results', 'From outside', 'Seed']);
  const added = remote.paths().filter((path) => !seeded.includes(path));
  expect(new Set(added.map((path) => path.split('/')[0]))).toEqual(
    new Set(['decompositions', 'goals', 'library', 'proof-runs']),
  );
  expect(await validateFolder(remote.clone())).toEqual([]);
  expect([await b.state('one'), (await b.goal('twin')).affinity]).toEqual(['done', -10]);
  for (const { root, layout } of [a, b]) {
    expect(await layout.pendingChanges({})).toEqual({ changes: [], revoked: [] });
    expect(git(root, 'status', '--porcelain')).toBe('');
  }
});

test("a pod that is behind reads the board's head, and never indexes its own older one", async () => {
  const remote = newRemote();
  const shared = { UNSORRY_DATABASE_URL: await postgres.database() };
  const [a, b] = [await pod(remote, shared), await pod(remote, shared)];
  remote.commit(goalFiles({ late: easy('late') }));
  await a.layout.sync();
  await open(b.root, { ...shared, UNSORRY_REMOTE: 'origin' });
  expect(await readMeta(b.board, 'commit')).toBe(remote.tip());
  expect(await (await b.store.head()).read('goals/late.lean')).toBe(easy('late'));

  git(remote.path, 'update-ref', 'refs/heads/main', 'main^');
  await b.layout.sync();
  expect(await a.goal('late')).toBeUndefined();
});

test('writers that race each redo their draft, and none is lost', async () => {
  const remote = newRemote();
  const pods = [await pod(remote), await pod(remote), await pod(remote)];
  const count = ({ store }) =>
    store.write('Count', async (draft) => draft.write('README.md', `${await draft.read('README.md')}x`));
  await Promise.all([...pods, ...pods].map(count));
  expect(remote.read('README.md')).toBe('xxxxxx');
});

test('a result is checked again when its import changes, even in mid-push, and lands only if it still holds', async () => {
  const remote = newRemote();
  const ours = await pod(remote);
  await ours.save('two');
  remote.commit({ 'Base.lean': 'def base := 3\n' });
  await ours.land();
  expect(remote.log()).toEqual(['From outside', 'Seed']);
  expect([await ours.state('two'), await ours.goal('two')]).toMatchObject([
    'todo',
    { affinity: 0, handled: 0, outcome: 'open' },
  ]);
  expect(await ours.events('result:outdated')).toMatchObject([{ detail: { finding: { proof: { fills: ['rfl'] } } } }]);

  remote.commit({ 'Base.lean': 'def base := 1 + 1\n' });
  const changed = remote.tip();
  remote.commit({ 'Base.lean': 'def base := 2\n' });
  const moved = git(remote.path, 'commit-tree', `${changed}^{tree}`, '-p', 'main', '-m', 'Meanwhile');
  remote.onPush(`rm "$0"; env -u GIT_QUARANTINE_PATH git update-ref refs/heads/main ${moved}`);
  await ours.save('two');
  await ours.land();
  expect(remote.log().slice(0, 2)).toEqual(['proved: two', 'Meanwhile']);
  expect(await ours.events('result:rechecked')).toHaveLength(1);
});

test('a proof is kept while its import does not compile, and holds up no other', async () => {
  const remote = newRemote();
  const ours = await pod(remote);
  await ours.save('two');
  await ours.save('one');
  remote.commit({ 'Base.lean': 'def base :=\n' });
  await expect(ours.land()).rejects.toThrow('The result for two is kept');
  expect([await ours.state('one'), await ours.state('two')]).toEqual(['done', 'in-review']);
  remote.commit({ 'Base.lean': 'def base := 2\n' });
  await ours.land();
  expect(await ours.state('two')).toBe('done');
});

test('a result that the remote refuses holds up no other in its push', async () => {
  const remote = newRemote();
  const ours = await pod(remote);
  await ours.save('one');
  await ours.save('two');
  remote.onPush('read old new ref; ! git diff --name-only $old $new | grep One.lean');
  await expect(ours.land()).rejects.toThrow(InfrastructureError);
  expect([await ours.state('one'), await ours.state('two')]).toEqual(['in-review', 'done']);
  expect(await ours.events('result:deferred')).toMatchObject([{ goal: 'one' }]);
});

test('a failure on text that has changed demotes nothing, and an outside proof or split stands', async () => {
  const remote = newRemote();
  const [ours, theirs] = [await pod(remote), await pod(remote)];
  await ours.save('one');
  await ours.save('two', FAILED);
  for (const one of [ours, theirs]) await one.save('both', SPLIT);
  await theirs.land();
  remote.commit({ ...theirProof('one'), 'Base.lean': 'def base := 1 + 1\n' });
  const before = remote.tip();
  await ours.land();
  expect(remote.tip()).toBe(before);
  expect(await Promise.all(['one', 'two', 'both'].map(ours.state))).toEqual(['done', 'todo', 'todo']);
});

test('a pod whose toolchain or dependencies are not those of the branch judges nothing, and keeps the result', async () => {
  const remote = newRemote();
  const ours = await pod(remote);
  await ours.save('one');
  remote.commit({ 'lake-manifest.json': '{"version": "1.1.0", "packages": []}\n' });
  await expect(ours.land()).rejects.toThrow(/lake-manifest.json is not the one in .*git pull/);
  expect([await ours.state('one'), remote.log().length]).toEqual(['in-review', 2]);
  git(ours.root, 'pull', '-q');
  await ours.land();
  expect(await ours.state('one')).toBe('done');
});

test('an unreachable remote and a refused push lose nothing, and a lost answer lands nothing twice', async () => {
  const remote = newRemote();
  const ours = await pod(remote);
  await ours.save('one');
  renameSync(remote.path, `${remote.path}.away`);
  await expect(ours.land()).rejects.toThrow(InfrastructureError);
  expect(
    await candidates((await open(ours.root, { UNSORRY_REMOTE: 'origin' })).board, 'viable', { scope: '' }),
  ).toHaveLength(3);
  renameSync(`${remote.path}.away`, remote.path);
  remote.onPush('echo The branch is protected >&2; exit 1');
  await expect(ours.land()).rejects.toThrow(/The branch is protected.*Saved results are kept/);
  expect([await ours.state('one'), await ours.goal('one')]).toMatchObject([
    'in-review',
    { outcome: 'open', affinity: 0 },
  ]);

  const keep = 'cp "$GIT_QUARANTINE_PATH"/pack/* objects/pack';
  git(remote.path, 'config', 'receive.unpackLimit', '1');
  remote.onPush(`read old new ref; ${keep}; env -u GIT_QUARANTINE_PATH git update-ref $ref $new; exit 1`);
  await ours.land();
  expect([await ours.state('one'), runsIn(remote.files('proof-runs'))]).toEqual(['done', ['one proved']]);
});

test('without the setting nothing is pushed, and the remote has a board of its own', async () => {
  const remote = newRemote();
  const local = await pod(remote, { UNSORRY_REMOTE: '' });
  await local.save('one');
  await local.land();
  expect([await local.state('one'), remote.log()]).toEqual(['done', ['Seed']]);
  expect((await (await pod(remote, {}, local.root)).goal('one')).outcome).toBe('open');
});

describe('a PostgreSQL board', () => {
  test('is refused to another remote, branch or folder', async () => {
    const remote = newRemote();
    const shared = { UNSORRY_DATABASE_URL: await postgres.database() };
    const { root } = await pod(remote, shared);
    const remedy = /belongs to the branch main of .*owner\/queue\. Name those/;
    await expect(pod(newRemote(), shared)).rejects.toThrow(remedy);
    await expect(pod(remote, { ...shared, UNSORRY_BRANCH: 'next' })).rejects.toThrow(remedy);
    await expect(open(root, shared)).rejects.toThrow(remedy);
  });

  test('is shared without a remote only within one folder', async () => {
    const remote = newRemote();
    const shared = { UNSORRY_DATABASE_URL: await postgres.database() };
    const { root, id } = await open(remote.clone(), shared);
    renameSync(join(root, '.unsorry'), join(scratch(), 'lost'));
    expect((await open(root, shared)).id).toBe(id);
    await expect(open(remote.clone(), shared)).rejects.toThrow(/belongs to the folder .*the same UNSORRY_REMOTE/);
  });
});

test("a project's id outlasts its state", async () => {
  const [root, other] = [1, 2].map(() => scratch({ 'A.lean': '' }));
  const { id } = await open(root);
  renameSync(join(root, '.unsorry'), join(scratch(), 'lost'));
  expect([(await open(root)).id === id, (await open(other)).id === id]).toEqual([true, false]);
});

test('settings that cannot work are refused with the remedy', async () => {
  const project = scratch({ 'A.lean': '' });
  await expect(open(project, { UNSORRY_REMOTE: 'origin' })).rejects.toThrow(
    /Only a queue lands on a remote.*unsorry apply/,
  );
  expect(existsSync(join(project, '.unsorry'))).toBe(false);
  const remote = newRemote();
  const root = remote.clone();
  for (const [variables, remedy] of [
    [{ UNSORRY_REMOTE: 'upstream' }, /neither a git URL nor a remote/],
    [{ UNSORRY_BRANCH: 'next' }, /has no branch next/],
    [{ UNSORRY_BRANCH: 'a b' }, /name of a git branch/],
    [{ UNSORRY_AUTO_MERGE: 'off' }, /set UNSORRY_LAND=pull-request/],
    [{ UNSORRY_LAND: 'pull-request' }, /needs GITHUB_TOKEN/],
    [{ UNSORRY_LAND: 'pull-request', UNSORRY_REMOTE: '' }, /needs a remote/],
  ]) {
    await expect(pod(remote, variables, root)).rejects.toThrow(remedy);
  }
});

test("a copy of a pod's state pushes only the saved results that pass the gate again", async () => {
  const remote = newRemote();
  const first = await pod(remote);
  await first.save('one');
  await first.save('both', { ...PROVED, proof: { helpers: [], fills: ['sorry'] } });
  const root = join(scratch(), 'copy');
  cpSync(first.root, root, { recursive: true });
  const copy = await pod(remote, {}, root);
  await copy.land();
  expect([(await copy.goal('one')).outcome, (await copy.goal('both')).outcome]).toEqual(['proved', 'open']);
  expect(await copy.events('result:outdated')).toMatchObject([{ goal: 'both' }]);
});
