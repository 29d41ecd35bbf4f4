import { join } from 'node:path';
import { ModelCalls } from '../../../src/board/spending/tokens.js';
import { openSqliteBoard } from '../../../src/board/database/sqlite.js';
import { scratch } from '../../support/scratch.js';

const boards = [];
afterAll(() => Promise.all(boards.map((board) => board.destroy())));

export async function newModelCalls(now = Date.now) {
  boards.push(await openSqliteBoard(join(scratch(), 'board.db')));
  return new ModelCalls(boards.at(-1), now);
}

let count = 0;

export function assignmentFor(piece, overrides = {}) {
  const notes = new Map();
  return {
    goal: 'goal',
    session: 'session',
    key: `attempt-${++count}`,
    piece,
    effort: 'high',
    budget: 0,
    lessons: [],
    previous: undefined,
    barred: [],
    notes: { get: async (key) => notes.get(key), set: async (key, value) => void notes.set(key, value) },
    worktree: join(scratch(), 'work tree'),
    signal: new AbortController().signal,
    ...overrides,
  };
}

/** For tests of text alone: the goal is what stands between ‹ and ›, or else the whole text. */
export function textPiece(marked, file = {}) {
  const text = marked.replace(/[‹›]/g, '');
  const span = marked.includes('‹')
    ? { start: marked.indexOf('‹'), end: marked.indexOf('›') - 1 }
    : { start: 0, end: text.length };
  const holes = [...text.matchAll(/\bsorry\b/g)]
    .filter(({ index }) => index >= span.start && index < span.end)
    .map(({ index }) => ({
      start: index,
      end: index + 5,
      kind: /(?::=|[⟨,]) ?$/.test(text.slice(0, index)) ? 'term' : 'tactic',
      goals: ['n : Nat\n⊢ n + 1 = 1 + n'],
    }));
  const toolchain = { version: '4.33.0', prefix: '/nonexistent' };
  return {
    file: { text, path: 'Goal.lean', module: 'Goal', root: '/nonexistent', toolchain, ownRoots: [], ...file },
    target: { name: 'goal', kind: 'theorem', span, holes, definitions: [] },
    premises: [],
    ancestors: [],
  };
}
