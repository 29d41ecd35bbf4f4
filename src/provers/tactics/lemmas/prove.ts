import { Minimiser } from '../finish/minimise.js';
import { denotes, type LeanEnvironment } from '../environment/index.js';
import { automation, quickClosers } from '../methods/closers.js';
import { STRUCTURAL } from '../methods/index.js';
import { induction } from '../methods/induction.js';
import { onlyAfter, type Method } from '../methods/method.js';
import { inductionHypothesis } from '../methods/hypothesis.js';
import { characterisations } from '../methods/library.js';
import { stuckCases, shortLists } from '../methods/caseSplits.js';
import { Search } from '../search/search.js';
import { lemmaSite } from '../search/site.js';
import { fresh } from '../term/goal.js';
import { wordsOf } from '../term/term.js';

const MAX_COST = 7;

/** A lemma about a recursive function all but always needs induction, so that comes before anything else. */
const inductionFirst: Method = {
  cost: 0,
  async propose(input) {
    const steps = onlyAfter(input.history, 'intro') ? await induction.propose(input) : [];
    return steps
      .filter(({ kind }) => kind === 'closer')
      .filter(({ cost }) => cost < 1.75)
      .map((step) => ({ ...step, cost: 0 }));
  },
};
const LEMMA_METHODS = [
  inductionFirst,
  quickClosers,
  automation,
  ...STRUCTURAL,
  stuckCases,
  shortLists,
  inductionHypothesis,
  characterisations,
];

/** A helper's name starts with the goal's, so that it clashes with no other goal's helpers. */
export function nameFor({ session }: LeanEnvironment, about: string): string {
  const { target, file } = session.piece;
  const command = file.text.slice(target.span.start, target.span.end);
  // The name as it is written puts the helper in the goal's own namespace.
  const written = wordsOf(command).find(
    (word) =>
      denotes(word, target.name) &&
      command.match(/(?:theorem|lemma|def|instance)\s+\S+/g)?.some((head) => head.endsWith(word)),
  );
  const own =
    written ??
    `${target.name.replaceAll('.', '_')}${target.kind === 'example' ? `_${target.fingerprint.slice(0, 6)}` : ''}`;
  const taken = new Set([...wordsOf(file.text), ...session.progress.facts.map(({ name }) => name)]);
  return fresh(taken, `${own}_${about}`.replace(/[^\p{L}\p{N}_'.]+/gu, '_').replace(/^_|_(?=_)/g, ''));
}

/** Adds a lemma to the facts, if a short search proves it before the session has spent `until`. */
export async function prove(
  environment: LeanEnvironment,
  about: string,
  statement: string,
  until: number,
): Promise<boolean> {
  const { session } = environment;
  if (session.progress.facts.some((fact) => fact.statement === statement)) return true;
  if (session.spent >= until) return false;
  const name = nameFor(environment, about);
  const site = await lemmaSite(session, name, statement);
  const search = site && new Search(session, site, environment, LEMMA_METHODS);
  if (!search || !(await search.run(until, MAX_COST))) return false;
  session.progress.facts.push({
    name,
    statement,
    script: await new Minimiser(session, environment.facts, 0).script(search.root),
  });
  return true;
}
