import { randomUUID } from 'node:crypto';
import type { Kysely, SelectQueryBuilder } from 'kysely';
import { charged, priced, RESERVATION_MS } from '../../core/spending.js';
import type { Charge, Exchange, Ledger, Order, Reservation, Totals } from '../../core/spending.js';
import type { LedgerTables } from '../migrations/ledger.js';
import type { Board } from '../schema.js';
import { sessionsSharingCaps } from '../tasks/session.js';

type Books = Kysely<LedgerTables>;

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;
const DAY_MS = 86_400_000;
const KEPT_BYTES = 64 * 1024 * 1024;
const KEPT_DAYS = 90;

async function readHold(books: Books, service: string): Promise<{ until: number; outages: number }> {
  const row = await books.selectFrom('holds').selectAll().where('service', '=', service).executeTakeFirst();
  return row ?? { until: 0, outages: 0 };
}

async function saved(books: Books, key: string): Promise<Exchange | undefined> {
  const row = await books.selectFrom('exchanges').select('body').where('key', '=', key).executeTakeFirst();
  return row && (JSON.parse(row.body) as Exchange);
}

/** The charges that are final: settled ones, and reservations that have lapsed. */
function finalCharges(books: Books, now: number): SelectQueryBuilder<LedgerTables, 'charges', object> {
  return books.selectFrom('charges').where((row) => row('lapses_at', 'is', null).or('lapses_at', '<=', now));
}

async function reserve(trx: Books, order: Order, now: number): Promise<Reservation> {
  const { key, goal, session, caps, input } = order;
  const exchange = await saved(trx, key);
  if (exchange) return { kind: 'saved', exchange };
  const live = await trx.selectFrom('charges').selectAll().where('lapses_at', '>', now).execute();
  if (live.some((row) => row.key === key)) return { kind: 'busy' };
  const sessions = await sessionsSharingCaps(trx as unknown as Board, session);
  const spent = await finalCharges(trx, now)
    .where('session', 'in', sessions)
    .select(({ fn }) => [fn.sum('tokens').as('session'), fn.sum('tokens').filterWhere('goal', '=', goal).as('goal')])
    .executeTakeFirstOrThrow();
  const left = { goal: caps.goal - Number(spent.goal), session: caps.session - Number(spent.session) };
  const cap = (['session', 'goal'] as const).find((name) => left[name] < input + order.leastOutput);
  if (cap) return { kind: 'capped', cap };
  const tokens = Math.min(input + order.mostOutput, left.goal, left.session);
  for (const row of live.filter((other) => sessions.includes(other.session))) {
    left.session -= row.tokens;
    if (row.goal === goal) left.goal -= row.tokens;
  }
  if (tokens > Math.min(left.goal, left.session)) return { kind: 'busy' };
  const id = randomUUID();
  const usage = priced({ input, cached: 0, output: tokens - input }, order.prices);
  await trx
    .insertInto('charges')
    .values({ id, key, goal, session, tokens, lapses_at: now + RESERVATION_MS, at: now, ...usage })
    .execute();
  return { kind: 'granted', id, usage };
}

async function settle(trx: Books, id: string, charge: Charge, exchange?: Exchange): Promise<void> {
  if (charge === 'free') {
    await trx.deleteFrom('charges').where('id', '=', id).execute();
  } else {
    const amounts = charge === 'unknown' ? { lapses_at: 0 } : { ...charge, tokens: charged(charge), lapses_at: null };
    await trx.updateTable('charges').set(amounts).where('id', '=', id).execute();
  }
  if (!exchange) return;
  const body = JSON.stringify(exchange);
  await trx
    .insertInto('exchanges')
    .values({ key: exchange.key, goal: exchange.goal, at: exchange.at, size: Buffer.byteLength(body), body })
    .onConflict((conflict) => conflict.column('key').doNothing())
    .execute();
}

async function holdOff(trx: Books, service: string, retryAfterMs: number | undefined, now: number): Promise<number> {
  const hold = await readHold(trx, service);
  // Calls that fail together are one outage.
  const outages = hold.outages + (hold.until > now ? 0 : 1);
  const wait = retryAfterMs ?? Math.min(FIRST_WAIT_MS * 2 ** (outages - 1), LONGEST_WAIT_MS);
  const until = Math.max(hold.until, now + wait);
  await trx
    .insertInto('holds')
    .values({ service, until, outages })
    .onConflict((conflict) => conflict.column('service').doUpdateSet({ until, outages }))
    .execute();
  return until - now;
}

async function totals(books: Books, session: string, now: number): Promise<Totals> {
  const sums = await finalCharges(books, now)
    .select(({ fn }) => (['input', 'cached', 'output', 'cost'] as const).map((name) => fn.sum(name).as(name)))
    .select(({ fn }) => [fn.countAll().as('requests'), fn.count('lapses_at').as('unreported')])
    .where('session', '=', session)
    .executeTakeFirstOrThrow();
  return {
    requests: Number(sums.requests),
    input: Number(sums.input),
    cached: Number(sums.cached),
    output: Number(sums.output),
    ...(Number(sums.unreported) > 0 && { unreported: Number(sums.unreported) }),
    ...(sums.cost !== null && { cost: Number(sums.cost) }),
  };
}

async function prune(board: Board, books: Books, keptBytes: number, now: number): Promise<void> {
  let bytes = 0;
  const newestFirst = await books.selectFrom('exchanges').select(['at', 'size']).orderBy('at', 'desc').execute();
  const firstOver = newestFirst.find((row) => (bytes += row.size) > keptBytes);
  if (firstOver) {
    const unfinished = board.selectFrom('tasks').select('goal').where('state', '=', 'in-progress');
    await books.deleteFrom('exchanges').where('at', '<=', firstOver.at).where('goal', 'not in', unfinished).execute();
  }
  const longAgo = now - KEPT_DAYS * DAY_MS;
  await books.deleteFrom('charges').where('at', '<', longAgo).execute();
  await books.deleteFrom('holds').where('until', '<', longAgo).execute();
}

/** Transactions on the board take turns, which is what makes a cap hold across workers. */
export function boardLedger(board: Board, { now = Date.now, keptBytes = KEPT_BYTES } = {}): Ledger {
  const books = board.withTables<LedgerTables>() as unknown as Books;
  return {
    saved: (key) => saved(books, key),
    reserve: (order) => books.transaction().execute((trx) => reserve(trx, order, now())),
    async renew(id) {
      const later = { lapses_at: now() + RESERVATION_MS };
      await books.updateTable('charges').set(later).where('id', '=', id).where('lapses_at', '>', 0).execute();
    },
    settle: (id, charge, exchange) => books.transaction().execute((trx) => settle(trx, id, charge, exchange)),
    holdOff: (service, retryAfterMs) =>
      books.transaction().execute((trx) => holdOff(trx, service, retryAfterMs, now())),
    heldFor: async (service) => Math.max(0, (await readHold(books, service)).until - now()),
    async recovered(service) {
      await books.deleteFrom('holds').where('service', '=', service).where('until', '<=', now()).execute();
    },
    totals: (session) => totals(books, session, now()),
    async exchanges(goal) {
      const rows = await books.selectFrom('exchanges').select('body').where('goal', '=', goal).orderBy('at').execute();
      return rows.map((row) => JSON.parse(row.body) as Exchange);
    },
    prune: () => prune(board, books, keptBytes, now()),
  };
}
