import { jest } from '@jest/globals';
import { tacticsProver } from '../../../src/provers/tactics/index.js';
import { logic } from '../../../src/provers/tactics/methods/logic.js';
import { workpiece } from '../../support/lean.js';
import { assignment, openProver } from './support.js';

const { gate, checker } = openProver();

test('reports a bug in a method once, and proves the goal with the others', async () => {
  jest.spyOn(logic, 'propose').mockImplementation(({ goal }) => goal.missing.field);
  const piece = await workpiece(gate, 'theorem t (a b : Nat) : a + b = b + a ∧ a ≤ a + b := ⟨sorry, sorry⟩\n');
  const lines = [];
  const outcome = await tacticsProver({ checker, gate, report: (line) => lines.push(line) }).attempt(assignment(piece));
  expect(outcome.kind).toBe('proved');
  expect(lines).toEqual([expect.stringMatching(/^A bug in unsorry cost t one proof method[^]*TypeError/)]);
});
