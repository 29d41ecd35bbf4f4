import { land } from '../../src/activities/land.js';
import { Unlandable } from '../../src/layout/landing.js';
import { closeAll, swarmWith } from '../sweeps/support.js';

afterEach(closeAll);

test('results that cannot be written stay saved and are reported once, while the others land and no cycle fails', async () => {
  const [bad, good] = [[...'abcde'], [...'xy']];
  const swarm = await swarmWith([...bad, ...good]);
  for (const goal of [...bad, ...good]) await swarm.claim(goal);
  for (const goal of bad)
    await swarm.save(goal, { kind: 'proved', proof: { helpers: [], fills: ['omega'] }, restsOn: [] });
  for (const goal of good) await swarm.save(goal);

  await expect(swarm.landSaved()).rejects.toThrow(Unlandable);
  for (const goal of good)
    expect([await swarm.state(goal), (await swarm.runRecords(goal)).length]).toEqual(['todo', 1]);
  const ticket = { project: swarm.project.id, goal: 'a', token: (await swarm.task('a')).token };
  expect(await land(swarm.services, ticket)).toBe('in-review');
  for (const goal of bad) {
    expect([await swarm.state(goal), await swarm.runRecords(goal)]).toEqual(['in-review', []]);
    expect(await swarm.events(goal, 'result:deferred')).toMatchObject([
      { detail: { reason: expect.stringContaining(`The result for ${goal} is kept`) } },
    ]);
  }
});
