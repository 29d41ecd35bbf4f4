import { withoutComments } from '../../../core/leanText/lexer.js';
import { parseHeader, parseName } from '../../../core/leanText/header.js';
import { readOwnModule } from '../../library.js';
import type { SearchSession } from '../search/session.js';
import { lastPart } from '../../../core/leanText/names.js';
import { bodyIndex } from '../../../core/leanText/commands.js';
import { hang } from '../../../core/leanText/text.js';
import { blockOf, hasHole, tokenize } from '../../../core/leanText/tokens.js';
import { ruleOf } from '../deduce/rules.js';
import { hypotheses, takenIn, variables, type GoalState } from '../term/goal.js';
import { replaceWords, type Term } from '../term/term.js';
import { firstThatCloses } from './chaining.js';
import { closer, move, type Method, type ProofStep } from './method.js';

const NEIGHBOURS = 8;
/** Of these, the most similar also lend the first and last lines of their proofs. */
const CLOSEST = 4;
/** From the rest of a large project. */
const IMPORTED = 3;
const MAX_LINES = 25;

/** A declaration's proof as a script. Nothing for one by pattern matching. */
export function scriptIn(declaration: string): string | undefined {
  const text = withoutComments(declaration);
  const tokens = tokenize(text);
  const at = bodyIndex(tokens);
  if (tokens[at]?.text !== ':=' || at + 1 === tokens.length) return undefined;
  const isScript = tokens[at + 1]!.text === 'by' && at + 2 < tokens.length;
  const body = blockOf(text, tokens.slice(at + (isScript ? 2 : 1)));
  return isScript ? body : `exact ${hang(body, 'exact '.length)}`;
}

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** Changes the first word of a name in camel case, as `leftInv` becomes `rightInv`. */
function withFirstWord(name: string, changes: Map<string, string>): string {
  const forms = [...changes].flatMap((pair) => [pair, pair.map(capitalised)]);
  const [from, to] = forms.find(([word]) => name.startsWith(word!) && /^\p{Lu}/u.test(name.slice(word!.length))) ?? [];
  return from ? to + name.slice(from.length) : name;
}

/** Changes the words of each name in a script as the theorems' own names differ, such as `left` for `right`. */
export function byAnalogy(script: string, from: string, to: string): string {
  const [theirs, ours] = [from, to].map((name) => lastPart(name).split('_')) as [string[], string[]];
  const [lost, gained] =
    theirs.length === ours.length
      ? [theirs, ours]
      : [theirs.filter((word) => !ours.includes(word)), ours.filter((word) => !theirs.includes(word))];
  const changes = new Map<string, string>();
  for (const [at, word] of lost.entries()) {
    const other = gained[at];
    if (!other || other === word) continue;
    changes.set(word, other);
    if (!changes.has(other)) changes.set(other, word);
  }
  return replaceWords(script, (name) => {
    const changed = name.replace(/[^._]+/g, (word) => changes.get(word) ?? withFirstWord(word, changes));
    return lastPart(changed) === lastPart(to) ? name : changed;
  });
}

/** Puts the goal's own variables and hypotheses, in order, for those of the other theorem that it lacks. */
function withOwnLocals(script: string, statement: Term | undefined, goal: GoalState): string {
  const binders = statement ? ruleOf('', statement, 0).binders.filter(({ name }) => name) : [];
  const taken = takenIn(goal);
  const names = new Map<string, string>();
  for (const [role, locals] of [
    ['proof', hypotheses(goal)],
    ['value', variables(goal)],
  ] as const) {
    const spare = locals.filter(({ name }) => !binders.some((binder) => binder.name === name)).slice(-binders.length);
    const lacking = binders.filter((binder) => binder.role === role && !taken.has(binder.name));
    lacking.forEach(({ name }, at) => names.set(name, spare.at(at - lacking.length)?.name ?? name));
  }
  return replaceWords(script, (word) => word.replace(/^[^.]+/, (first) => names.get(first) ?? first));
}

/** The source of each declaration that is the project's own. */
async function sourcesOf(session: SearchSession, names: string[]): Promise<(string | undefined)[]> {
  const { file } = session.piece;
  const { document } = session.checker;
  const places = (await session.query('sources', { names })) ?? [];
  return Promise.all(
    places.map(async (place) => {
      const text = place?.origin ? (await readOwnModule(file, parseName(place.origin)))?.text : document;
      return place
        ? text
            ?.split('\n', place.last)
            .slice(place.first - 1)
            .join('\n')
        : undefined;
    }),
  );
}

/** Tries the proofs of the project's most similar theorems, the author's and those just found, whole and in part. */
export const replay: Method = {
  cost: 1.15,
  lasting: true,
  async propose(input) {
    const { goal, history, environment } = input;
    const { session, premises } = environment;
    const { ownRoots, text } = session.piece.file;
    const importsOwn = parseHeader(text).imports.some(({ name }) => ownRoots.includes(name[0]!));
    if (history.length > 0 || (!importsOwn && (await premises.own()).length === 0)) return [];
    const all = await premises.similar(goal);
    const similar = [
      ...all.filter(({ own }) => own).slice(0, NEIGHBOURS),
      ...all.filter(({ own }) => !own).slice(0, IMPORTED),
    ];
    const sources = await sourcesOf(
      session,
      similar.map(({ name }) => name),
    );
    const statements = await premises.statements(similar);
    const variants = similar.flatMap(({ name, open }, at) => {
      const script = open ? session.caches.proofs.get(name) : scriptIn(sources[at] ?? '');
      if (!script || hasHole(script) || script.split('\n').length > MAX_LINES) return [];
      const renamed = withOwnLocals(script, statements.get(name), goal);
      return [[byAnalogy(renamed, name, session.piece.target.name), renamed]];
    });
    const closest = variants
      .slice(0, CLOSEST)
      .flat()
      .map((script) => script.split(/\n(?=[^\s|·])/));
    const endings = closest.flatMap((lines) => (lines.length > 1 ? lines.at(-1)! : []));
    const found = await firstThatCloses(
      input,
      [...variants.flat(), ...endings].filter((each) => environment.allows(each)),
      0.12,
    );
    if (found) return [{ ...closer(found, 1.15, 2), lasting: true }];
    // A proof that fails at its end may still start well.
    const starts = closest
      .flatMap((lines) => [lines.slice(0, -1).join('\n'), lines[0]!])
      .filter((start) => start && !start.startsWith('exact'));
    return [...new Set(starts)]
      .slice(0, 2 * CLOSEST)
      .map((start, at): ProofStep => ({ ...move(start, 'replay', 1.9 + 0.15 * at, 1 + 0.15 * at), lasting: true }));
  },
};
