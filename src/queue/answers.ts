import { chunks } from '../board/database/chunks.js';
import type { FactChange, NoteFact } from '../core/cycle/facts.js';
import {
  bodyIndex,
  fileCommands,
  isDeclaration,
  namesOf,
  SCOPE_COMMANDS,
  THEOREMS,
  type Command,
} from '../core/leanText/commands.js';
import { lastPart } from '../core/leanText/names.js';
import { normalise } from '../core/leanText/source.js';
import { spelling, type Token } from '../core/leanText/tokens.js';
import type { Tree } from '../git/tree.js';
import { statementSha } from '../records/index.js';
import { withImported } from './context.js';
import { leanPath, proofPaths, refutationPath } from './paths.js';
import { scopesOf } from './text/scopes.js';

const DEFINITIONS = /^(?:library\/Unsorry\/Defs\/|goals\/)/;
const ANSWER = /^(?:library\/Unsorry\/[^/]+|refutations\/([a-z0-9][a-z0-9-]*))\.lean$/;
const GOAL = /^goals\/([a-z0-9][a-z0-9-]*)\.lean$/;

/** Whether a goal's proof or refutation could be here. */
export const holdsAnswer = (path: string): boolean => ANSWER.test(path);

/** A theorem, and what stands above it. */
interface Theorem {
  statement: Token[];
  above: Command[];
}

const isTheorem = ({ keyword }: Command): boolean => THEOREMS.has(keyword);
/** A split moves definitions to a module of their own, where they are public. */
const spelt = ({ tokens }: Command): string => spelling(tokens.filter(({ text }) => !/^(?:private|local)$/.test(text)));

function theoremAt(commands: Command[], at: number): Theorem {
  const { tokens } = commands[at]!;
  const body = bodyIndex(tokens);
  return { statement: tokens.slice(2, body < 0 ? undefined : body), above: commands.slice(0, at) };
}

/** The commands that decide what a statement says. */
function meaningOf({ above }: Theorem): Command[] {
  const own = above.filter((command) => !isTheorem(command) && !SCOPE_COMMANDS.has(command.keyword));
  const spaces = above.flatMap(
    ({ keyword, name, tokens }) => (keyword === 'namespace' ? tokens[1]?.text : name)?.split('.') ?? [],
  );
  // Other agents add and drop `open` lines freely, so one counts only if it could choose among the goal's own definitions.
  const opensOwn = ({ keyword, tokens }: Command): boolean =>
    /^(?:open|namespace)$/.test(keyword) &&
    own.length > 0 &&
    tokens.some(({ text }) => spaces.includes(lastPart(text)));
  const inForce = scopesOf(above).flatMap((scope) => scope.commands);
  return [
    ...own,
    ...inForce.filter((command) => /^(?:variable|include|omit)$/.test(command.keyword) || opensOwn(command)),
  ];
}

/** Whether the answer has a hypothesis, or a definition of a name in the goal, that the goal does not have. */
function assumesMore(goal: Theorem, answer: Theorem): boolean {
  const wanted = meaningOf(goal);
  const own = new Set(wanted.map(spelt));
  const words = [...wanted.flatMap(({ tokens }) => tokens), ...goal.statement];
  const bound = new Set(
    spelling(words)
      .match(/(?<=[({⦃∀∃] )[^:,(){}]+(?= [:,] )/g)
      ?.join(' ')
      .split(' '),
  );
  const free = new Set(words.map(({ text }) => text).filter((text) => !bound.has(text)));
  return meaningOf(answer)
    .filter((command) => !own.has(spelt(command)))
    .some(
      (command) =>
        command.keyword === 'include' || (isDeclaration(command) && namesOf(command).some((name) => free.has(name))),
    );
}

/** `restated`: only the theorem's own text differs. `absent` and `unnamed`: there is no such file, or theorem. */
type Match = 'same' | 'restated' | 'different' | 'absent' | 'unnamed';

/** How a file's theorem of this name compares with the goal, by their text. */
async function compare(tree: Tree, path: string, name: string, goal: Theorem): Promise<Match> {
  const text = await tree.read(path);
  if (text === undefined) return 'absent';
  const commands = fileCommands(normalise(text));
  const at = commands.findLastIndex((one) => isTheorem(one) && lastPart(one.name ?? '') === lastPart(name));
  if (at < 0) return 'unnamed';
  const answer = theoremAt(commands, at);
  const [, ...imported] = await withImported(tree, new Map([[path, normalise(text)]]));
  const shared = imported.flatMap(([file, source]) => (DEFINITIONS.test(file) ? fileCommands(source) : []));
  const had = new Set([...answer.above, ...shared].map(spelt));
  if (!meaningOf(goal).every((command) => had.has(spelt(command))) || assumesMore(goal, answer)) return 'different';
  return spelling(answer.statement) === spelling(goal.statement) ? 'same' : 'restated';
}

async function noteOf(tree: Tree, id: string): Promise<NoteFact | undefined> {
  const text = await tree.read(leanPath(id));
  if (text === undefined) return undefined;
  const sha = statementSha(text);
  const commands = fileCommands(normalise(text));
  const at = commands.findLastIndex(isTheorem);
  if (at < 0) return { kind: 'note', goal: id, answers: { proof: sha, refutation: true } };
  const goal = theoremAt(commands, at);
  const paths = [refutationPath(id, 'lean'), ...Object.values(proofPaths(id))];
  const [refutation, ...proofs] = await Promise.all(
    paths.map((path) => compare(tree, path, commands[at]!.name ?? '', goal)),
  );
  // A `sha` takes in only the first theorem, and stops at the first `:=`.
  const shaSaysAll = !goal.above.some(isTheorem) && !goal.statement.some((token) => token.text === ':=');
  const differs = proofs.includes('different') || (proofs.includes('restated') && !shaSaysAll);
  // With no theorem to compare, the index record stands: its `sha` is a file name, and `validate` reports a wrong one.
  const proof = proofs.includes('same') || (!differs && (!proofs.includes('restated') || sha));
  return { kind: 'note', goal: id, answers: { proof, refutation: refutation === 'same' || refutation === 'absent' } };
}

/** The goals whose files, proofs or refutations are among the changes. */
async function goalsTouched(tree: Tree, changes: FactChange[], whole: boolean): Promise<string[]> {
  const named = changes.flatMap(({ path, fact }) => {
    if (fact?.kind === 'proved') return fact.goal;
    // When everything is read, each goal that has an answer is found by that.
    return ANSWER.exec(path)?.[1] ?? (whole ? undefined : GOAL.exec(path)?.[1]) ?? [];
  });
  const modules = new Set(changes.map(({ path }) => path).filter((path) => /^library\/.*\.lean$/.test(path)));
  for (const id of named) for (const path of Object.values(proofPaths(id))) modules.delete(path);
  const others =
    whole || modules.size === 0 ? [] : (await tree.list('goals')).flatMap((path) => GOAL.exec(path)?.[1] ?? []);
  return [
    ...new Set([...named, ...others.filter((id) => Object.values(proofPaths(id)).some((path) => modules.has(path)))]),
  ];
}

/**
 * Notices a goal file that was edited after its answer was applied. For each goal that the changes touch, it notes
 * whether the proof and the refutation still state that goal. This compares text, so that indexing needs no Lean.
 */
export async function answerNotes(tree: Tree, changes: FactChange[], whole: boolean): Promise<FactChange[]> {
  const notes: FactChange[] = [];
  const note = async (id: string): Promise<FactChange> => ({
    path: `${leanPath(id)}#answers`,
    fact: await noteOf(tree, id),
  });
  for (const part of chunks(await goalsTouched(tree, changes, whole)))
    notes.push(...(await Promise.all(part.map(note))));
  return notes;
}
