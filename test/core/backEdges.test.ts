import fc from 'fast-check';
import { backEdges } from '../../src/core/cycle/backEdges.js';

function reaches(edges, from, to) {
  const seen = new Set([from]);
  for (const goal of seen) for (const edge of edges) if (edge.goal === goal) seen.add(edge.other);
  return seen.has(to);
}

test('each dropped edge closes a cycle of kept ones, and no cycle is left', () => {
  const goal = fc.constantFrom(...'abcdef');
  const property = fc.property(fc.array(fc.record({ goal, other: goal }), { maxLength: 14 }), (edges) => {
    const dropped = backEdges(edges);
    const kept = edges.filter((edge) => !dropped.includes(edge));
    const closes = (edge) => reaches(kept, edge.other, edge.goal);
    return dropped.every(closes) && !kept.some(closes);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a ring of 100,000 goals loses one edge', () => {
  const ring = Array.from({ length: 100_000 }, (_, index) => ({
    goal: `g${index}`,
    other: `g${(index + 1) % 100_000}`,
  }));
  expect(backEdges(ring)).toEqual([ring.at(-1)]);
});
