import { lastPart } from '../../../core/leanText/names.js';
import type { FunctionDefinition } from '../environment/definitions.js';
import type { LeanEnvironment } from '../environment/index.js';
import { propositions, statementOf, type GoalState } from '../term/goal.js';
import type { Term } from '../term/term.js';
import { libraryFormOf } from './libraryForm.js';
import { prove } from './prove.js';
import { conjectures } from './conjecture.js';

const MAX_SUBJECTS = 6;
const FIRST_SECONDS = 0.5;
const LIBRARY_FORM_SECONDS = 1;

const bindersOf = (statement: string): string => statement.split(/(?<=[)\]}]) : /)[0]!;
const claimOf = (statement: string): string => statement.slice(bindersOf(statement).length + ' : '.length);

/** Callees before their callers. */
function inOrder(functions: FunctionDefinition[]): FunctionDefinition[] {
  const ordered = new Set<FunctionDefinition>();
  const entered = new Set<FunctionDefinition>();
  const visit = (definition: FunctionDefinition): void => {
    if (entered.has(definition)) return;
    entered.add(definition);
    functions.filter(({ name }) => definition.uses.includes(name)).forEach(visit);
    ordered.add(definition);
  };
  functions.forEach(visit);
  return [...ordered];
}

/** Expresses what functions it can in the library's terms, and gives those terms. */
async function proveLibraryForms(
  environment: LeanEnvironment,
  functions: FunctionDefinition[],
  until: number,
): Promise<Term[]> {
  const { session } = environment;
  const meanings: Term[] = [];
  for (const subject of functions) {
    const claim =
      session.spent < until ? await session.reportingBugs(() => libraryFormOf(environment, subject)) : undefined;
    if (!claim) continue;
    const about = `${lastPart(subject.name)}_${claim.head === '=' ? 'eq' : 'iff'}`;
    const statement = statementOf(subject.parameters, claim);
    if (!(await prove(environment, about, statement, Math.min(until, session.spent + LIBRARY_FORM_SECONDS)))) continue;
    session.progress.facts.find((fact) => fact.statement === statement)!.replaces = subject.name;
    meanings.push(claim.args[1]!);
  }
  return meanings;
}

/** Conjectures lemmas about the recursive functions that a goal reaches, and adds those that it can prove to the facts. */
export async function explore(environment: LeanEnvironment, goal: GoalState, until: number): Promise<void> {
  const { session } = environment;
  const reached = await environment.functionsOf(goal);
  const recursive = inOrder(reached.filter(({ recursive }) => recursive));
  const meanings = await proveLibraryForms(environment, recursive.slice(0, 2 * MAX_SUBJECTS), until);
  const functions = recursive.filter(({ name }) => !environment.facts.some(({ replaces }) => replaces === name));
  const specifications = reached.filter(({ recursive, result }) => !recursive && result.head === 'Prop');
  const vocabulary = [...propositions(goal), ...specifications.map(({ body }) => body), ...meanings];

  const left: { about: string; statement: string; subject: FunctionDefinition }[] = [];
  for (const subject of functions.filter(({ loops, call }) => !loops || call.args.length < 3).slice(0, MAX_SUBJECTS)) {
    if (session.spent >= until) return;
    const short = lastPart(subject.name);
    for (const { label, statement } of (await session.reportingBugs(() =>
      conjectures(environment, goal, subject, functions, vocabulary),
    )) ?? []) {
      const about = label === short ? `${short}_spec` : `${label}_${short}`;
      const soon = (): number => Math.min(until, session.spent + FIRST_SECONDS);
      // Mutually recursive functions need their lemmas proved together.
      const partner = left.find(
        (other) =>
          other.subject.uses.includes(subject.name) &&
          subject.uses.includes(other.subject.name) &&
          other.subject !== subject &&
          bindersOf(other.statement) === bindersOf(statement),
      );
      const joint = partner && `${bindersOf(statement)} : (${claimOf(partner.statement)}) ∧ (${claimOf(statement)})`;
      if (joint && (await prove(environment, about, joint, soon()))) left.splice(left.indexOf(partner), 1);
      else if (!(await prove(environment, about, statement, soon()))) left.push({ about, statement, subject });
    }
  }
  for (const [at, { about, statement }] of left.entries()) {
    await prove(environment, about, statement, session.spent + (until - session.spent) / (left.length - at + 0.6));
  }
}
