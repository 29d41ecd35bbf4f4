import { Tidier } from '../finish/tidy.js';
import { denotes, type Unfoldable } from '../knowledge/functions.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { automation, quickClosers } from '../methods/closers.js';
import { STRUCTURAL } from '../methods/index.js';
import { induction } from '../methods/induction.js';
import type { Method } from '../methods/method.js';
import { inductionHypothesis } from '../methods/hypothesis.js';
import { characterisations } from '../methods/library.js';
import { caseSweep, shortLists } from '../methods/sweep.js';
import { Search } from '../search/search.js';
import { said } from '../search/lab.js';
import { helperText, lemmaSite } from '../search/site.js';
import { fresh, propositions, statementOf, type Goal } from '../term/goal.js';
import { unlessMisread } from '../term/misread.js';
import { namesIn, wordsOf, type Term } from '../term/term.js';
import { bridgeOf } from './bridge.js';
import { STOCK } from './stock.js';
import { conjectures } from './conjecture.js';

const MAX_SUBJECTS = 6;
const MAX_COST = 7;
const FIRST_SECONDS = 0.5;
const BRIDGE_SECONDS = 1;

/** A lemma about a recursive function all but always needs induction, so that comes before anything else. */
const inductionFirst: Method = {
  cost: 0,
  async propose(scene) {
    const steps = scene.history.every((tactic) => tactic.startsWith('intro')) ? await induction.propose(scene) : [];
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
  caseSweep,
  shortLists,
  inductionHypothesis,
  characterisations,
];

const bindersOf = (statement: string): string => statement.split(/(?<=[)\]}]) : /)[0]!;
const claimOf = (statement: string): string => statement.slice(bindersOf(statement).length + ' : '.length);

/** Callees before their callers. */
function inOrder(functions: Unfoldable[]): Unfoldable[] {
  const ordered = new Set<Unfoldable>();
  const entered = new Set<Unfoldable>();
  const visit = (unfoldable: Unfoldable): void => {
    if (entered.has(unfoldable)) return;
    entered.add(unfoldable);
    functions.filter(({ name }) => unfoldable.uses.includes(name)).forEach(visit);
    ordered.add(unfoldable);
  };
  functions.forEach(visit);
  return [...ordered];
}

/** A helper's name starts with the goal's, so that it clashes with no other goal's helpers. */
function nameFor({ lab }: Knowledge, about: string): string {
  const { target, file } = lab.piece;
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
  const taken = new Set([...wordsOf(file.text), ...lab.progress.facts.map(({ name }) => name)]);
  return fresh(taken, `${own}_${about}`.replace(/[^\p{L}\p{N}_'.]+/gu, '_').replace(/^_|_(?=_)/g, ''));
}

async function prove(knowledge: Knowledge, about: string, statement: string, until: number): Promise<boolean> {
  const { lab } = knowledge;
  if (lab.progress.facts.some((fact) => fact.statement === statement)) return true;
  if (lab.spent >= until) return false;
  const name = nameFor(knowledge, about);
  const site = await lemmaSite(lab, name, statement);
  const search = site && new Search(lab, site, knowledge, LEMMA_METHODS);
  if (!search || !(await search.run(until, MAX_COST))) return false;
  lab.progress.facts.push({ name, statement, script: await new Tidier(lab, knowledge.facts, 0).script(search.root) });
  return true;
}

/** Expresses what functions it can in the library's terms, and gives those terms. */
async function bridge(knowledge: Knowledge, functions: Unfoldable[], until: number): Promise<Term[]> {
  const { lab } = knowledge;
  const meanings: Term[] = [];
  for (const subject of functions) {
    const claim = lab.spent < until ? await unlessMisread(() => bridgeOf(knowledge, subject)) : undefined;
    if (!claim) continue;
    const about = `${subject.name.split('.').at(-1)}_${claim.head === '=' ? 'eq' : 'iff'}`;
    const statement = statementOf(subject.parameters, claim);
    if (!(await prove(knowledge, about, statement, Math.min(until, lab.spent + BRIDGE_SECONDS)))) continue;
    lab.progress.facts.find((fact) => fact.statement === statement)!.replaces = subject.name;
    meanings.push(claim.args[1]!);
  }
  return meanings;
}

/** Adds the stock lemmas that these terms call for, once Lean has checked them. */
async function takeStock(knowledge: Knowledge, terms: Term[]): Promise<void> {
  const { lab } = knowledge;
  const names = new Set(terms.flatMap(namesIn).map((name) => name.replace(/^List\.(?:is)?Perm$/, 'List.count')));
  for (const { about, needs, statement, script } of STOCK) {
    if (!needs.every((name) => names.has(name)) || lab.progress.facts.some((fact) => fact.statement === statement))
      continue;
    const fact = { name: nameFor(knowledge, about), statement, script };
    const result = await lab.check(`${helperText(fact)}\n`, BRIDGE_SECONDS);
    if (result.kind === 'done' && said(result.diagnostics, 'error').length === 0) lab.progress.facts.push(fact);
  }
}

/** Conjectures lemmas about the recursive functions that a goal reaches, and adds those that it can prove to the facts. */
export async function explore(knowledge: Knowledge, goal: Goal, until: number): Promise<void> {
  const { lab } = knowledge;
  const reached = await knowledge.functionsOf(goal);
  const recursive = inOrder(reached.filter(({ recursive }) => recursive));
  const meanings = await bridge(knowledge, recursive.slice(0, 2 * MAX_SUBJECTS), until);
  const functions = recursive.filter(({ name }) => !knowledge.facts.some(({ replaces }) => replaces === name));
  const specifications = reached.filter(({ recursive, result }) => !recursive && result.head === 'Prop');
  const vocabulary = [...propositions(goal), ...specifications.map(({ body }) => body), ...meanings];
  await takeStock(knowledge, [...vocabulary, ...reached.map(({ body }) => body)]);
  const left: { about: string; statement: string; subject: Unfoldable }[] = [];
  for (const subject of functions.filter(({ loops, call }) => !loops || call.args.length < 3).slice(0, MAX_SUBJECTS)) {
    if (lab.spent >= until) return;
    const short = subject.name.split('.').at(-1)!;
    for (const { label, statement } of (await unlessMisread(() =>
      conjectures(knowledge, goal, subject, functions, vocabulary),
    )) ?? []) {
      const about = label === short ? `${short}_spec` : `${label}_${short}`;
      const soon = (): number => Math.min(until, lab.spent + FIRST_SECONDS);
      // Mutually recursive functions need their lemmas proved together.
      const mate = left.find(
        (other) =>
          other.subject.uses.includes(subject.name) &&
          subject.uses.includes(other.subject.name) &&
          other.subject !== subject &&
          bindersOf(other.statement) === bindersOf(statement),
      );
      const joint = mate && `${bindersOf(statement)} : (${claimOf(mate.statement)}) ∧ (${claimOf(statement)})`;
      if (joint && (await prove(knowledge, about, joint, soon()))) left.splice(left.indexOf(mate), 1);
      else if (!(await prove(knowledge, about, statement, soon()))) left.push({ about, statement, subject });
    }
  }
  for (const [at, { about, statement }] of left.entries()) {
    await prove(knowledge, about, statement, lab.spent + (until - lab.spent) / (left.length - at + 0.6));
  }
}
