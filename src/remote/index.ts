import pLimit from 'p-limit';
import { readMeta } from '../board/database/meta.js';
import type { Board } from '../board/schema.js';
import { InfrastructureError } from '../core/errors.js';
import type { Result } from '../core/cycle/result.js';
import { Settings } from '../core/settings/index.js';
import { landResults } from '../layout/landing.js';
import type { Layout } from '../layout/layout.js';
import { queueLayout } from '../queue/index.js';
import type { Queue } from '../queue/recheck.js';
import type { Repo } from '../git/index.js';
import type { IndexedStore, FactReader } from '../layout/store.js';
import { openClaims, RENEW_EVERY_MS, type Claims } from './claims.js';
import { landOnRemote } from './landing.js';
import { remoteLayout } from './layout.js';
import { Mirror } from './mirror.js';
import type { Origin } from './origin.js';
import type { PullRequestContext } from './pulls/branch.js';
import { proposeRecords } from './pulls/merge.js';
import { advanceAll } from './pulls/results.js';
import { finishMerged, watchPulls } from './pulls/watch.js';
import { Transport } from './transport.js';

/** A queue that is read from a remote's branch, and lands its results there. */
export interface Remote {
  store: IndexedStore;
  layout: Layout;
  claims: Claims;
  /** Present when results land by pull request. */
  pulls: PullRequestContext | undefined;
  /** Lands or proposes every saved result, and says how many there were. */
  land(): Promise<number>;
  close(): Promise<void>;
}

interface RemoteOptions extends Omit<Queue, 'store'> {
  origin: Origin;
  settings: Settings;
  repo: Repo;
  board: Board;
  reader: FactReader;
  report(line: string): void;
}

/** Two swarms that both kept the default name must not take each other's claims for their own. */
async function claimant({ agent }: Settings, board: Board): Promise<string> {
  const isDefault = agent === Settings.shape.agent.parse(undefined);
  return isDefault ? `${agent}-${(await readMeta(board, 'project'))?.slice(0, 6)}` : agent;
}

/** Does not use the network. */
export async function openRemote(options: RemoteOptions): Promise<Remote> {
  const { origin, settings, root, repo, board, reader, workspace, gate, report } = options;
  const { branch, autoMerge } = settings;
  const byPull = settings.land === 'pull-request';
  const pauseMs = settings.githubPauseSeconds * 1000;
  const closing = new AbortController();
  const mirror = new Mirror(repo, board, reader, new Transport(repo.gitDir, origin, closing.signal), branch);
  const serially = pLimit(1);
  /** Its history is the remote's, so a write that the remote does not take leaves nothing behind. */
  const store: IndexedStore = {
    head: async () => mirror.tree(await mirror.head()),
    hasHistory: async () => (await readMeta(board, 'commit')) !== undefined,
    catchUp: async () => void (await mirror.refresh()),
    write: (message, change) =>
      serially(async () => {
        for (;;) {
          const draft = await mirror.draft();
          const value = await change(draft);
          if (await (byPull ? proposeRecords(pulls!, draft, message) : mirror.pushDraft(draft, message))) return value;
        }
      }),
  };
  const layout = remoteLayout(queueLayout({ root, store, workspace, gate }), {
    root,
    clone: origin.clone,
    store,
    sync,
  });
  const claims = openClaims(board, mirror, await claimant(settings, board), report);
  const parts = { board, store, layout, gate };
  const github =
    origin.github &&
    new (await import('./github/index.js')).GitHub(origin.github, branch, board, pauseMs, closing.signal);
  const pulls: PullRequestContext | undefined = github && { ...parts, mirror, github, autoMerge, pauseMs };
  let checkedHead: string | undefined;

  async function noteMerges(): Promise<void> {
    const head = await mirror.head();
    if (head !== checkedHead) await finishMerged(parts);
    checkedHead = head;
  }

  async function sync(): Promise<void> {
    await claims.refresh();
    await noteMerges();
    if (!pulls) return;
    await watchPulls(pulls, settings.githubPollSeconds * 1000).catch(async (error: unknown) => {
      // Work can go on from git alone, with the list that was last read.
      if (!(error instanceof InfrastructureError) || (byPull && error.fatal)) throw error;
      report(`The open pull requests could not be listed. ${error.message}`);
    });
  }

  const send = (results: Result[]): Promise<void> =>
    byPull ? advanceAll(pulls!, results) : landResults(parts, results);
  const renewing = setInterval(() => void claims.renew(), RENEW_EVERY_MS).unref();
  return {
    store,
    layout,
    claims,
    pulls: byPull ? pulls : undefined,
    async land() {
      if (byPull) await noteMerges();
      return landOnRemote(board, claims, settings.leaseSeconds * 1000, send);
    },
    async close() {
      clearInterval(renewing);
      closing.abort();
    },
  };
}
