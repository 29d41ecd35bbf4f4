import { openChecker } from '../../../src/lean/checker/index.js';
import { openGate } from '../../../src/lean/gate/index.js';
import { tacticsProver } from '../../../src/provers/tactics/index.js';
import { repliesIn, SHOW_GOALS } from '../../../src/provers/tactics/environment/requests.js';
import { readGoal } from '../../../src/provers/tactics/term/read.js';
import { leanFile, tools } from '../../support/lean.js';

/** A prover on real Lean, which is closed after the test file. `checked` holds each text that its search sent. */
export function openProver() {
  const gate = openGate({ tools, jobs: 1, report: () => {} });
  const real = openChecker({ tools, jobs: 1 });
  afterAll(() => Promise.all([gate.close(), real.close()]));
  const checked = [];
  const watch = (session) => ({
    ...session,
    check: (tail, seconds) => (checked.push(tail), session.check(tail, seconds)),
  });
  const checker = {
    ...real,
    use: (file, upTo, work, signal) => real.use(file, upTo, (session) => work(watch(session)), signal),
  };

  /** The goals that a script leaves of a statement. */
  function goalsOf(statement, { above = '', script = 'skip' } = {}) {
    return checker.use(leanFile(''), 0, async (session) => {
      const tail = `${above}\nexample ${statement} := by\n  ${script}\n  ${SHOW_GOALS}\n  all_goals sorry\n`;
      const { diagnostics } = await session.check(tail, 60);
      expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
      return JSON.parse(repliesIn(diagnostics)[0]).value.map(readGoal);
    });
  }

  return { gate, checker, checked, goalsOf, prover: tacticsProver({ checker, gate }) };
}

export function assignment(piece, overrides = {}) {
  const kept = new Map();
  return {
    goal: 'goal',
    session: 'session',
    key: 'key',
    piece,
    effort: 'high',
    budget: 30,
    lessons: [],
    previous: undefined,
    barred: [],
    notes: {
      get: async (key) => kept.get(key),
      set: async (key, value) => void kept.set(key, JSON.parse(JSON.stringify(value))),
    },
    worktree: '',
    signal: new AbortController().signal,
    ...overrides,
  };
}
