import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { arrange } from '../../page/arrange.js';
import { renderPage } from '../../src/report/page.js';
import { scratch } from '../support/scratch.js';
import { testInBrowser, visit } from './browser.js';

async function pageOf(data) {
  const path = join(scratch(), 'report.html');
  writeFileSync(path, await renderPage({ name: 'queue', made: 0, goals: [], links: [], errors: [], ...data }));
  return path;
}

const goalOf = (n) => ({
  id: `goal-${n}`,
  declaration: `theorem_${n}`,
  file: `goals/goal-${n}.lean`,
  outcome: n % 3 === 0 ? 'proved' : 'open',
  statement: `theorem theorem_${n} : ${n} = ${n} := sorry`,
  runs: [{ outcome: 'failed', provider: 'tactics', ended: new Date(n * 60_000).toISOString() }],
  attempts: [],
});

testInBrowser('among 5,000 goals the list is paged, and search reaches every one', async () => {
  const goals = Array.from({ length: 5000 }, (_, n) => goalOf(n));
  const links = goals.slice(1, 1500).map(({ id }, n) => ({ kind: 'dep', from: `goal-${n - (n % 3)}`, to: id }));
  const { page, trouble, text, names, graph, choose } = await visit(await pageOf({ goals, links }));
  expect([await graph('cy => cy.nodes().length'), (await names()).length]).toEqual([5000, 200]);
  await page.getByText('Show more').click();
  expect(await names()).toHaveLength(400);
  await page.getByRole('searchbox').fill('open theorem_4999');
  expect(await text('#count')).toBe('1 of 5,000');
  expect(await choose('theorem_4999')).toContain('4999 = 4999');
  expect(await graph('cy => cy.zoom()')).toBeGreaterThan(1);
  expect(trouble).toEqual([]);
});

testInBrowser('every field is shown as text, and a narrow dark page does not scroll sideways', async () => {
  const odd = `</script><img src=x onerror=alert(1)>$&${'x'.repeat(200)}`;
  const goal = {
    ...goalOf(1),
    ...Object.fromEntries(['declaration', 'file', 'proof', 'stuck', 'reason', 'counterexample'].map((k) => [k, odd])),
    restsOn: [odd],
    runs: [{ outcome: 'failed', provider: odd, ended: odd, lesson: odd }],
    attempts: [{ at: 0, step: odd }],
  };
  const path = await pageOf({ name: odd, goals: [goal], errors: [{ file: odd, message: odd }] });
  const { page, trouble, text } = await visit(path, { colorScheme: 'dark', viewport: { width: 390, height: 800 } });
  expect((await text('#detail')).split(odd)).toHaveLength(12);
  expect(await text('h1')).toBe(odd);
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  expect(trouble).toEqual([]);
});

testInBrowser('a project with no goals says so', async () => {
  const { trouble, text } = await visit(await pageOf({}));
  expect([await text('#detail'), trouble]).toEqual(['This project has no goals.', []]);
});

test('whatever the links, cycles included, each goal gets a place of its own', () => {
  const ids = [...'abcdefghij'];
  const id = fc.constantFrom(...ids);
  const link = fc.record({ kind: fc.constantFrom('split', 'rests', 'dep'), from: id, to: id });
  const apart = fc.property(fc.array(link, { maxLength: 25 }), (links) => {
    const places = [...arrange(ids, links, 1.5).values()].map(({ x, y }) => `${x} ${y}`);
    expect(new Set(places).size).toBe(ids.length);
  });
  fc.assert(apart, { seed: 9, numRuns: 300 });
});
