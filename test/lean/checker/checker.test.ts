import { readdirSync, readFileSync } from 'node:fs';
import pidtree from 'pidtree';
import { InfrastructureError } from '../../../src/core/errors.js';
import { openChecker } from '../../../src/lean/checker/index.js';
import { leanFile, toolchain, tools } from '../../support/lean.js';
import { scratch } from '../../support/scratch.js';

const checker = openChecker({ tools, jobs: 1 });
afterAll(() => checker.close());

const after = (prefix, work, overrides = {}) => checker.use(leanFile(prefix, overrides), prefix.length, work);
const messages = (result) => result.diagnostics.map(({ severity, message }) => `${severity}: ${message}`);
const PID = '#eval IO.Process.getPID\n';
const pidIn = async (session) => Number((await session.check(PID, 10)).diagnostics[0].message);

const LONG = Array.from({ length: 60 }, (_, at) => `theorem t${at} : ${at} < ${at} + 1 := by sorry\n`).join('');

describe.each([
  ['a short file', 'def one := 1\n'],
  ['a long file', `def one := 1\n${LONG}`],
])('after %s', (_, prefix) => {
  test('gives only the messages of the candidate', () =>
    after(prefix, async (session) => {
      expect(messages(await session.check('example : one = 1 := rfl\n', 10))).toEqual([]);
      expect(messages(await session.check('example : False := by simp\n', 10))).toEqual([
        expect.stringMatching(/^error/),
      ]);
    }));

  test('hides what one candidate declares from the next', () =>
    after(prefix, async (session) => {
      await session.check('axiom cheat : False\n', 10);
      expect(messages(await session.check('example : False := cheat\n', 10))[0]).toMatch(/error: Unknown identifier/i);
    }));

  test.each(['example : True := by trivial /- never closed\n', 'example : True :=\n'])(
    'reports the error in %j',
    (tail) =>
      after(prefix, async (session) => {
        expect(messages(await session.check(tail, 10))).toContainEqual(expect.stringMatching(/^error/));
      }),
  );

  test('cancels a runaway tactic, and keeps the process', () =>
    after(prefix, async (session) => {
      const pid = await pidIn(session);
      const endless = 'example : ∀ a < 300, ∀ b < 300, ∀ c < 300, a * b * c = c * b * a := by decide +kernel\n';
      expect(await session.check(endless, 0.2)).toMatchObject({ kind: 'unchecked', cause: 'deadline' });
      expect(await pidIn(session)).toBe(pid);
    }));
});

test('places messages in the whole text, whatever the header and the characters', () => {
  const prefix = '/- a\nlicence -/\nimport Init.Core -- why\n\n  ';
  const tail = 'example (𝕒 : Nat) : 𝕒 = 𝕒 := nope\n';
  return after(prefix, async (session) => {
    const [{ line, column, span }] = (await session.check(tail, 10)).diagnostics;
    expect([line, column, (prefix + tail).slice(span.start, span.end)]).toEqual([5, 31, 'nope']);
  });
});

test('serves files with the same imports from one process, until their stamp changes', async () => {
  const first = await after('import Init.Core\ndef a := 1\n', pidIn);
  expect(await after('-- Another file.\nimport  Init.Core\ndef b := 2\n', pidIn, { path: 'B.lean' })).toBe(first);
  expect(await after('import Init.Core\ndef a := 1\n', pidIn, { stamp: 'new' })).not.toBe(first);
});

test('keeps a process for each set of imports, while goals from two sets take turns', async () => {
  const inTurn = async () => [await after('import Init.Core\n', pidIn), await after('import Init.Data\n', pidIn)];
  expect(await inTurn()).toEqual(await inTurn());
});

test('goes through a file once, however many goals it has', async () => {
  const log = `${scratch({ log: '' })}/log`;
  const start = `#eval do (← IO.FS.Handle.mk ${JSON.stringify(log)} .append).putStr "x"\n${LONG}`;
  for (const more of ['', 'def a := 1\n', 'def a := 1\ndef b := 2\n']) {
    await after(start + more, (session) => session.check('example : True := trivial\n', 10));
  }
  expect(readFileSync(log, 'utf8')).toBe('x');
});

test('replaces a process that something else has killed', () =>
  after('def one := 1\n', async (session) => {
    process.kill(await pidIn(session), 'SIGKILL');
    expect(await session.check('example : one = 1 := rfl\n', 10)).toMatchObject({ kind: 'done', diagnostics: [] });
  }));

test('replaces a process whose work does not hear a cancellation', () =>
  after('partial def spin (n : Nat) : Nat := spin (n + 1)\n', async (session) => {
    expect(await session.check('#eval spin 0\n', 0.2)).toMatchObject({ kind: 'unchecked', cause: 'deadline' });
    expect(await session.check('example : 1 = 1 := rfl\n', 10)).toMatchObject({ kind: 'done', diagnostics: [] });
  }));

test('blames a candidate that kills Lean, and goes on', () =>
  after('def one := 1\n', async (session) => {
    expect(await session.check('#eval (IO.Process.exit 3 : IO Unit)\n', 10)).toMatchObject({
      kind: 'unchecked',
      cause: 'crash',
    });
    expect(await session.check('example : one = 1 := rfl\n', 10)).toMatchObject({ kind: 'done', diagnostics: [] });
  }));

test.each([
  ['a missing Lean', 'def one := 1\n', { toolchain: { ...toolchain, prefix: scratch() } }],
  ['a missing import', 'import Nowhere\n', {}],
])('takes %s for a fault of the infrastructure', (_, prefix, overrides) =>
  expect(after(prefix, (session) => session.check('', 10), overrides)).rejects.toThrow(InfrastructureError),
);

describe('under small limits', () => {
  const MIB = 2 ** 20;
  const small = openChecker({
    tools,
    jobs: 1,
    limits: { memoryCap: 300 * MIB, recycleGrowth: 60 * MIB },
  });
  afterAll(() => small.close());
  const inSmall = (work) => small.use(leanFile('\n'), 1, work);
  /** An array has eight bytes an item. */
  const filled = (mebibytes) => `Array.replicate ${(mebibytes * MIB) / 8} 0`;

  test('stops a candidate that outgrows the cap, and goes on in a new process', () =>
    inSmall(async (session) => {
      const pid = await pidIn(session);
      const greedy = `#eval do let held ← IO.mkRef (${filled(400)}); IO.sleep 100000; return (← held.get).size\n`;
      expect(await session.check(greedy, 60)).toMatchObject({ kind: 'unchecked', cause: 'memory' });
      expect(await pidtree(process.pid)).not.toContain(pid);
      expect(await session.check('example : 1 = 1 := rfl\n', 10)).toMatchObject({ kind: 'done', diagnostics: [] });
    }));

  test('replaces a process that has grown, once its check is over', () =>
    inSmall(async (session) => {
      const pid = await pidIn(session);
      const leak = `#eval do return (← unsafe Runtime.markPersistent (${filled(100)})).size\n`;
      expect(messages(await session.check(leak, 60))).toEqual([`information: ${(100 * MIB) / 8}`]);
      expect(await pidIn(session)).not.toBe(pid);
      expect(await pidtree(process.pid)).not.toContain(pid);
    }));

  test('counts neither the imports’ mapped pages nor their index as growth', () =>
    inSmall(async (session) => {
      const pid = await pidIn(session);
      await session.preload(`#eval do return (← unsafe Runtime.markPersistent (${filled(100)})).size\n`);
      expect(await pidIn(session)).toBe(pid);
    }).then(() =>
      small.use(leanFile('import Lean\n'), 12, async (session) => {
        const pid = await pidIn(session);
        // This reads the statement and the proof of every constant.
        const read =
          'run_meta Lean.logInfo m!"{(← Lean.getEnv).constants.fold (fun n _ c => n + c.type.hash + (c.value? true).elim 0 (·.hash)) 0}"\n';
        expect(messages(await session.check(read, 60))).toEqual([expect.stringMatching(/^information/)]);
        expect(await pidIn(session)).toBe(pid);
      }),
    ));
});

test('checks an untrusted file in the sandbox, where it reads and writes none of our files, and keeps its deadline', async () => {
  const folder = scratch({ secret: 'hidden' });
  const prefix = 'partial def spin (n : Nat) : Nat := spin (n + 1)\n';
  const read = `#eval IO.FS.readFile ${JSON.stringify(`${folder}/secret`)}\n`;
  expect(messages(await after(prefix, (session) => session.check(read, 10)))).toEqual(['information: "hidden"']);
  const confined = async (session) => {
    expect(await session.check('example : 1 = 1 := rfl\n', 10)).toMatchObject({ kind: 'done', diagnostics: [] });
    expect(messages(await session.check(read, 10))).toEqual([expect.stringMatching(/^error/)]);
    await session.check(`#eval IO.FS.writeFile ${JSON.stringify(`${folder}/new`)} ""\n`, 10);
    expect(await session.check('#eval spin 0\n', 0.2)).toMatchObject({ kind: 'unchecked', cause: 'deadline' });
  };
  await after(prefix, confined, { untrusted: true });
  expect(readdirSync(folder)).toEqual(['secret']);
});

test('stops when its signal is aborted', async () => {
  const stop = new AbortController();
  const work = (session) => {
    setTimeout(() => stop.abort(new Error('stopped')), 50);
    return session.check('#eval IO.sleep 100000\n', 1000);
  };
  await expect(checker.use(leanFile('\n'), 1, work, stop.signal)).rejects.toThrow(/stopped|abort/);
});

test('a whole file that passes its deadline ends with an error', async () => {
  const said = [];
  for await (const { data } of checker.messages(leanFile('#eval IO.sleep 600000\n'), 100)) said.push(data);
  expect(said).toEqual(['Lean was stopped.']);
});
