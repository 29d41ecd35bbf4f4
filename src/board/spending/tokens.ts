import { randomUUID } from 'node:crypto';
import type { Kysely } from 'kysely';
import { charged, RESERVATION_MS } from '../../core/spending.js';
import type { Exchange, Ledger, Order, Reservation, Totals, Usage } from '../../core/spending.js';
import type { LedgerTables } from '../migrations/ledger.js';
import type { Board } from '../schema.js';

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

async function spent(books: Books, session: string, goal?: string): Promise<number> {
  const { tokens } = await books
    .selectFrom('charges')
    .select(({ fn }) => fn.sum<number | null>('tokens').as('tokens'))
    .where('session', '=', session)
    .where('lapses_at', 'is', null)
    .$if(goal !== undefined, (query) => query.where('goal', '=', goal!))
    .executeTakeFirstOrThrow();
  return tokens ?? 0;
}

async function reserve(trx: Books, order: Order, now: number): Promise<Reservation> {
  const { key, goal, session, caps } = order;
  const exchange = await saved(trx, key);
  if (exchange) return { kind: 'saved', exchange };
  const live = await trx.selectFrom('charges').selectAll().where('lapses_at', '>', now).execute();
  if (live.some((row) => row.key === key)) return { kind: 'busy' };
  const left = {
    goal: caps.goal - (await spent(trx, session, goal)),
    session: caps.session - (await spent(trx, session)),
  };
  const cap = (['session', 'goal'] as const).find((name) => left[name] < order.least);
  if (cap) return { kind: 'capped', cap };
  const tokens = Math.min(order.most, left.goal, left.session);
  for (const row of live.filter((other) => other.session === session)) {
    left.session -= row.tokens;
    if (row.goal === goal) left.goal -= row.tokens;
  }
  if (tokens > Math.min(left.goal, left.session)) return { kind: 'busy' };
  const id = randomUUID();
  const unused = { input: 0, cached: 0, output: 0 };
  await trx
    .insertInto('charges')
    .values({ id, key, goal, session, tokens, lapses_at: now + RESERVATION_MS, at: now, ...unused })
    .execute();
  return { kind: 'granted', id, tokens };
}

async function settle(trx: Books, id: string, usage: Usage | undefined, exchange?: Exchange): Promise<void> {
  if (usage) {
    const amounts = { ...usage, tokens: charged(usage), lapses_at: null };
    await trx.updateTable('charges').set(amounts).where('id', '=', id).execute();
  } else {
    await trx.deleteFrom('charges').where('id', '=', id).execute();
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

async function totals(books: Books, session: string): Promise<Totals> {
  const sums = await books
    .selectFrom('charges')
    .select(({ fn }) => (['input', 'cached', 'output', 'cost'] as const).map((name) => fn.sum(name).as(name)))
    .select(({ fn }) => fn.countAll().as('requests'))
    .where('session', '=', session)
    .where('lapses_at', 'is', null)
    .executeTakeFirstOrThrow();
  return {
    requests: Number(sums.requests),
    input: Number(sums.input),
    cached: Number(sums.cached),
    output: Number(sums.output),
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
      await books.updateTable('charges').set(later).where('id', '=', id).where('lapses_at', 'is not', null).execute();
    },
    settle: (id, usage, exchange) => books.transaction().execute((trx) => settle(trx, id, usage, exchange)),
    holdOff: (service, retryAfterMs) =>
      books.transaction().execute((trx) => holdOff(trx, service, retryAfterMs, now())),
    heldFor: async (service) => Math.max(0, (await readHold(books, service)).until - now()),
    async recovered(service) {
      await books.deleteFrom('holds').where('service', '=', service).where('until', '<=', now()).execute();
    },
    totals: (session) => totals(books, session),
    async exchanges(goal) {
      const rows = await books.selectFrom('exchanges').select('body').where('goal', '=', goal).orderBy('at').execute();
      return rows.map((row) => JSON.parse(row.body) as Exchange);
    },
    prune: () => prune(board, books, keptBytes, now()),
  };
}
