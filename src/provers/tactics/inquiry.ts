import type { Proof } from '../../core/goal/proof.js';
import { either } from './finish/layout.js';
import { closersOf, Tidier } from './finish/tidy.js';
import { pruned } from './finish/warnings.js';
import { Knowledge } from './knowledge/knowledge.js';
import { explore } from './lemmas/explore.js';
import { METHODS } from './methods/index.js';
import type { Lab } from './search/lab.js';
import { probe } from './search/probe.js';
import { Search } from './search/search.js';
import { helperText, holeSites, type Site } from './search/site.js';
import { introduce } from './term/goal.js';

const TIDY_SECONDS = { least: 0.4, most: 3 };
const BEFORE_LEMMAS = { cost: 3.5, effort: 0.8 };
const LEMMA_SHARE = 0.9;

/** The searches for all of one declaration's holes. */
export class Inquiry {
  readonly knowledge: Knowledge;
  private readonly searches = new Map<Site, Search>();

  private constructor(
    readonly lab: Lab,
    /** Each hole's sites, or nothing where Lean would not run a script in it. */
    readonly holes: (Site[] | undefined)[],
  ) {
    this.knowledge = new Knowledge(lab);
  }

  static async open(lab: Lab): Promise<Inquiry> {
    const holes: (Site[] | undefined)[] = [];
    for (const hole of lab.piece.target.holes.keys()) holes.push(await holeSites(lab, hole));
    return new Inquiry(lab, holes);
  }

  get unsolved(): Site[] {
    return this.holes.flatMap((sites) => sites ?? []).filter(({ id }) => !this.lab.progress.solved[id]);
  }

  searchAt(site: Site): Search {
    const search = this.searches.get(site) ?? new Search(this.lab, site, this.knowledge, METHODS);
    this.searches.set(site, search);
    return search;
  }

  /** Shares what is left of the budget among the unsolved sites, and says whether all are then solved. */
  async solve(maxCost?: number): Promise<boolean> {
    const { lab } = this;
    for (let before = Infinity; this.unsolved.length < before;) {
      const sites = this.unsolved;
      before = sites.length;
      for (const [at, site] of sites.entries()) {
        if (lab.progress.solved[site.id]) continue;
        const until = lab.spent + lab.left / (sites.length - at);
        if (maxCost === undefined) await this.lookForLemmas(site, until);
        const search = this.searchAt(site);
        if (await search.run(until, maxCost)) await this.record(site, search);
      }
    }
    return this.unsolved.length === 0 && !this.holes.includes(undefined);
  }

  /** The proof so far, in which `open` gives the script for each unsolved site. */
  assemble(open: (search: Search) => string = () => 'skip'): Proof {
    const { solved, facts } = this.lab.progress;
    const fills = this.holes.map((sites) =>
      sites ? either(sites.map((site) => solved[site.id]?.script ?? open(this.searchAt(site)))) : 'skip',
    );
    return pruned({ helpers: facts.map(helperText), fills });
  }

  /** Takes back the solved sites, so that the search goes on. The last closer of each, or every one, is not used again. */
  withdraw(closers: 'last' | 'all'): void {
    const { progress } = this.lab;
    for (const solution of Object.values(progress.solved)) {
      for (const closer of solution.closers.slice(closers === 'last' ? -1 : 0)) progress.failures[closer] = 0;
    }
    progress.solved = {};
    this.searches.clear();
  }

  /** Once the likely steps have failed, proves what lemmas it can, and starts the search again with them. */
  private async lookForLemmas(site: Site, until: number): Promise<void> {
    const { lab, knowledge } = this;
    const search = this.searchAt(site);
    const known = knowledge.facts.length;
    if (known === 0 && (await search.run(until, BEFORE_LEMMAS.cost, BEFORE_LEMMAS.effort))) return;
    if (lab.spent >= until) return;
    await explore(knowledge, introduce(site.goal), lab.spent + LEMMA_SHARE * (until - lab.spent));
    if (knowledge.facts.length > known) this.searches.delete(site);
  }

  private async record(site: Site, { root }: Search): Promise<void> {
    const { lab, knowledge } = this;
    const seconds = Math.min(Math.max(lab.left, TIDY_SECONDS.least), TIDY_SECONDS.most);
    const tidier = new Tidier(lab, knowledge.facts, lab.spent + seconds);
    const script = await tidier.script(root);
    await tidier.helpersOf(script);
    lab.progress.solved[site.id] = { script, closers: closersOf(root) };
    // One script for all the goals of a hole reads better than a choice among several.
    for (const other of this.holes.find((sites) => sites?.includes(site))!) {
      if (other === site || lab.progress.solved[other.id]?.script === script) continue;
      const spot = { site: other, path: [], seconds: other.seconds };
      const result = await probe(lab, spot, knowledge.facts, [{ tactic: script, kind: 'closer' }], TIDY_SECONDS.least);
      if (result.kind === 'worked') lab.progress.solved[other.id] = { script, closers: [] };
    }
  }
}
