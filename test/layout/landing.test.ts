import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { land } from '../../src/activities/land.js';
import { Unlandable } from '../../src/layout/landing.js';
import { unlandedResults } from '../../src/run/rounds.js';
import { writeFiles } from '../support/scratch.js';
import { closeAll, swarmWith } from '../sweeps/support.js';

afterEach(closeAll);

test('results that cannot be written stay saved and are reported once, while the others land and no cycle fails', async () => {
  const [bad, good] = [[...'abcde'], [...'xy']];
  const swarm = await swarmWith([...bad, ...good]);
  for (const goal of [...bad, ...good]) await swarm.claim(goal);
  for (const goal of [...bad, ...good]) await swarm.save(goal);
  const { layout } = swarm.project;
  const write = layout.land;
  layout.land = async (draft, result, options) => {
    await write(draft, result, options);
    if (bad.includes(result.goal)) throw new TypeError('Half written');
  };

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
  expect(await unlandedResults(swarm.board)).toEqual(
    expect.arrayContaining(
      bad.map((goal) => ({ goal, reason: expect.stringMatching(`^The result for ${goal} is kept`) })),
    ),
  );
});

test('the proof of a goal whose file or record was deleted stays in an event', async () => {
  const swarm = await swarmWith(['a', 'b']);
  const finding = { kind: 'proved', proof: { helpers: [], fills: ['omega'] }, restsOn: [] };
  for (const goal of ['a', 'b']) await swarm.claim(goal).then(() => swarm.save(goal, finding));
  for (const file of ['a.lean', 'b.lean', 'b.aisp']) rmSync(join(swarm.project.root, 'goals', file));
  await swarm.project.layout.sync();
  await swarm.landSaved();
  for (const goal of ['a', 'b'])
    expect(await swarm.events(goal, 'result:outdated')).toMatchObject([{ detail: { finding } }]);
});

test('a saved proof whose import was edited lands if the gate still accepts it, and is given back if not', async () => {
  const goal = (name, claim) => ({
    [`goals/${name}.lean`]: `import Base\ntheorem ${name} : ${claim} := by\n  sorry\n`,
  });
  const base = (value) => ({ 'library/Base.lean': `def base := ${value}\n` });
  const lakefile = 'name = "q"\n[[lean_lib]]\nname = "Base"\nsrcDir = "library"\n';
  const files = { ...base(2), ...goal('a', 'base < 5'), ...goal('b', 'base < 3'), 'lakefile.toml': lakefile };
  const swarm = await swarmWith(['a', 'b'], files);
  const { layout, root } = swarm.project;
  for (const id of ['a', 'b']) {
    await swarm.claim(id);
    await swarm.save(
      id,
      { kind: 'proved', proof: { helpers: [], fills: ['decide'] }, restsOn: [] },
      await layout.open(id),
    );
  }
  writeFiles(root, base(4));
  await layout.sync();
  await swarm.landSaved();
  expect([await swarm.state('a'), await swarm.state('b'), await swarm.runRecords('b')]).toEqual(['done', 'todo', []]);
  expect(await swarm.events('b', 'result:outdated')).toHaveLength(1);
});
