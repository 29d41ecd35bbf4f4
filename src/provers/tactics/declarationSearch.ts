import type { Proof } from '../../core/goal/proof.js';
import { either } from './finish/layout.js';
import { closersOf, Minimiser } from './finish/minimise.js';
import { pruned } from './finish/warnings.js';
import { LeanEnvironment } from './environment/index.js';
import { explore } from './lemmas/explore.js';
import { METHODS } from './methods/index.js';
import type { SearchSession } from './search/session.js';
import { probe } from './search/probe.js';
import { Search } from './search/search.js';
import { helperText, holeSites, type ProofSite } from './search/site.js';
import { introduce } from './term/goal.js';

const MINIMISE_SECONDS = { least: 0.4, most: 3 };
const BEFORE_LEMMAS = { cost: 3.5, effort: 0.8 };
const LEMMA_SHARE = 0.9;

/** The searches for all of one declaration's holes. */
export class DeclarationSearch {
  private readonly searches = new Map<ProofSite, Search>();

  private constructor(
    readonly session: SearchSession,
    readonly environment: LeanEnvironment,
    /** Each hole's sites, or nothing where Lean would not run a script in it. */
    readonly holes: (ProofSite[] | undefined)[],
  ) {}

  static async open(session: SearchSession): Promise<DeclarationSearch> {
    const holes: (ProofSite[] | undefined)[] = [];
    for (const hole of session.piece.target.holes.keys()) holes.push(await holeSites(session, hole));
    return new DeclarationSearch(session, await LeanEnvironment.open(session), holes);
  }

  get unsolved(): ProofSite[] {
    return this.holes.flatMap((sites) => sites ?? []).filter(({ id }) => !this.session.progress.solved[id]);
  }

  searchAt(site: ProofSite): Search {
    const search = this.searches.get(site) ?? new Search(this.session, site, this.environment, METHODS);
    this.searches.set(site, search);
    return search;
  }

  /** Shares what is left of the budget among the unsolved sites, and says whether all are then solved. */
  async solve(maxCost?: number): Promise<boolean> {
    const { session } = this;
    for (let before = Infinity; this.unsolved.length < before;) {
      const sites = this.unsolved;
      before = sites.length;
      for (const [at, site] of sites.entries()) {
        if (session.progress.solved[site.id]) continue;
        const until = session.spent + session.left / (sites.length - at);
        if (maxCost === undefined) await this.lookForLemmas(site, until);
        const search = this.searchAt(site);
        if (await search.run(until, maxCost)) await this.record(site, search);
      }
    }
    return this.unsolved.length === 0 && !this.holes.includes(undefined);
  }

  /** The proof so far, in which `open` gives the script for each unsolved site. */
  assemble(open: (search: Search) => string = () => 'skip'): Proof {
    const { solved, facts } = this.session.progress;
    const fills = this.holes.map((sites) =>
      sites ? either(sites.map((site) => solved[site.id]?.script ?? open(this.searchAt(site)))) : 'skip',
    );
    return pruned({ helpers: facts.map(helperText), fills });
  }

  /** Takes back the solved sites, so that the search goes on. The last closer of each, or every one, is not used again. */
  withdraw(closers: 'last' | 'all'): void {
    const { progress } = this.session;
    for (const solution of Object.values(progress.solved)) {
      for (const closer of solution.closers.slice(closers === 'last' ? -1 : 0)) progress.failures[closer] = 0;
    }
    progress.solved = {};
    this.searches.clear();
  }

  /** Once the likely steps have failed, proves what lemmas it can, and starts the search again with them. */
  private async lookForLemmas(site: ProofSite, until: number): Promise<void> {
    const { session, environment } = this;
    const search = this.searchAt(site);
    const known = environment.facts.length;
    if (known === 0 && (await search.run(until, BEFORE_LEMMAS.cost, BEFORE_LEMMAS.effort))) return;
    if (session.spent >= until) return;
    await explore(environment, introduce(site.goal), session.spent + LEMMA_SHARE * (until - session.spent));
    if (environment.facts.length > known) this.searches.delete(site);
  }

  private async record(site: ProofSite, { root }: Search): Promise<void> {
    const { session, environment } = this;
    const seconds = Math.min(Math.max(session.left, MINIMISE_SECONDS.least), MINIMISE_SECONDS.most);
    const minimiser = new Minimiser(session, environment.facts, session.spent + seconds);
    const script = await minimiser.script(root);
    await minimiser.helpersOf(script);
    session.progress.solved[site.id] = { script, closers: closersOf(root) };
    // One script for all the goals of a hole reads better than a choice among several.
    for (const other of this.holes.find((sites) => sites?.includes(site))!) {
      if (other === site || session.progress.solved[other.id]?.script === script) continue;
      const position = { site: other, path: [], seconds: other.seconds };
      const result = await probe(
        session,
        position,
        environment.facts,
        [{ tactic: script, kind: 'closer' }],
        MINIMISE_SECONDS.least,
      );
      if (result.kind === 'worked') session.progress.solved[other.id] = { script, closers: [] };
    }
  }
}
