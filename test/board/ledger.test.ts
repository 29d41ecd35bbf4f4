import { boardLedger } from '../../src/board/spending/tokens.js';
import { RESERVATION_MS } from '../../src/core/spending.js';
import { eachBoard } from '../support/boards.js';

eachBoard((newBoard) => {
  let one, other, clock;

  beforeEach(async () => {
    const board = await newBoard();
    clock = 1e12;
    [one, other] = [board, await newBoard(board)].map((each) =>
      boardLedger(each, { now: () => clock, keptBytes: 2500 }),
    );
  });

  const order = (key, goal = 'g', session = 's') => ({
    key,
    goal,
    session,
    most: 600,
    least: 100,
    caps: { goal: 1000, session: 1500 },
  });
  const usage = (output, more = {}) => ({ input: 0, cached: 0, output, ...more });
  const exchange = (key, reply = 'omega') => ({ key, goal: 'g', reply, at: clock++ });

  async function buy(key, goal, used, saved = undefined) {
    await one.settle((await one.reserve(order(key, goal))).id, used, saved);
  }

  test('a saved reply is given to any worker in place of a reservation', async () => {
    const { id } = await one.reserve(order('a'));
    expect(await other.reserve({ ...order('a'), most: 1 })).toEqual({ kind: 'busy' });
    const saved = exchange('a', 'a NUL \0 and ⊢');
    await one.settle(id, usage(1), saved);
    expect(await other.reserve(order('a'))).toEqual({ kind: 'saved', exchange: saved });
    expect(await other.exchanges('g')).toEqual([saved]);
  });

  test('tokens in flight make others wait, and only tokens spent reach a cap', async () => {
    const { id } = await one.reserve(order('a'));
    expect(await other.reserve(order('b'))).toEqual({ kind: 'busy' });
    await one.settle(id, usage(550));
    const second = await other.reserve(order('b'));
    expect(second).toMatchObject({ kind: 'granted', tokens: 450 });
    await other.settle(second.id, usage(400));
    expect(await one.reserve(order('c'))).toEqual({ kind: 'capped', cap: 'goal' });
    await buy('d', 'h', usage(500));
    expect(await other.reserve(order('e', 'i'))).toEqual({ kind: 'capped', cap: 'session' });
    expect(await other.reserve(order('e', 'g', 'next'))).toMatchObject({ kind: 'granted', tokens: 600 });
  });

  test('a reservation lasts while it is renewed, and lapses when its worker is dead', async () => {
    const { id } = await one.reserve(order('a'));
    clock += RESERVATION_MS - 1;
    await one.renew(id);
    clock += RESERVATION_MS - 1;
    expect(await other.reserve(order('a'))).toEqual({ kind: 'busy' });
    clock += 1;
    expect(await other.reserve(order('a'))).toMatchObject({ kind: 'granted', tokens: 600 });
  });

  test('totals count what was used, with a cost only where there is one', async () => {
    expect(await one.totals('s')).toEqual({ requests: 0, input: 0, cached: 0, output: 0 });
    await buy('a', 'g', undefined);
    await buy('b', 'g', usage(10, { input: 30, cached: 20, cost: 0.5 }));
    await buy('c', 'h', usage(5, { cost: 0.25 }));
    await one.reserve(order('d'));
    expect(await other.totals('s')).toEqual({ requests: 2, input: 30, cached: 20, output: 15, cost: 0.75 });
  });

  test('outages in a row double the wait for every worker, until the service answers', async () => {
    expect([await one.holdOff('api'), await other.holdOff('api')]).toEqual([1000, 1000]);
    clock += 1000;
    expect(await one.holdOff('api')).toBe(2000);
    expect(await one.holdOff('api', 9000)).toBe(9000);
    await other.recovered('api');
    expect([await other.heldFor('api'), await other.heldFor('another')]).toEqual([9000, 0]);
    clock += 9000;
    await other.recovered('api');
    expect(await one.holdOff('api')).toBe(1000);
  });

  test('pruning keeps the newest replies that fit, and the totals', async () => {
    for (const key of ['a', 'b', 'c']) await buy(key, 'g', usage(1), exchange(key, 'x'.repeat(1000)));
    await one.prune();
    expect((await one.exchanges('g')).map(({ key }) => key)).toEqual(['b', 'c']);
    expect((await one.totals('s')).requests).toBe(3);
  });

  test('reservations that are asked for at once never pass a cap together', async () => {
    const answers = await Promise.all([...'abcdefgh'].map((key) => one.reserve(order(key, key))));
    expect(answers.filter(({ kind }) => kind === 'granted')).toHaveLength(2);
  });
});
