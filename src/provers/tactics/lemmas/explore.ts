import { lastPart } from '../../../core/leanText/names.js';
import type { Unfoldable } from '../knowledge/functions.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { propositions, statementOf, type Goal } from '../term/goal.js';
import { unlessMisread } from '../term/misread.js';
import type { Term } from '../term/term.js';
import { bridgeOf } from './bridge.js';
import { prove } from './prove.js';
import { takeStock } from './stock.js';
import { conjectures } from './conjecture.js';

const MAX_SUBJECTS = 6;
const FIRST_SECONDS = 0.5;
const BRIDGE_SECONDS = 1;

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

/** Expresses what functions it can in the library's terms, and gives those terms. */
async function bridge(knowledge: Knowledge, functions: Unfoldable[], until: number): Promise<Term[]> {
  const { lab } = knowledge;
  const meanings: Term[] = [];
  for (const subject of functions) {
    const claim = lab.spent < until ? await unlessMisread(() => bridgeOf(knowledge, subject)) : undefined;
    if (!claim) continue;
    const about = `${lastPart(subject.name)}_${claim.head === '=' ? 'eq' : 'iff'}`;
    const statement = statementOf(subject.parameters, claim);
    if (!(await prove(knowledge, about, statement, Math.min(until, lab.spent + BRIDGE_SECONDS)))) continue;
    lab.progress.facts.find((fact) => fact.statement === statement)!.replaces = subject.name;
    meanings.push(claim.args[1]!);
  }
  return meanings;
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
    const short = lastPart(subject.name);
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
