import { bodyIndex, commandsOf, isDeclaration, THEOREMS } from '../../../core/leanText/commands.js';
import { sameName } from '../../../core/leanText/names.js';
import type { Proof } from '../../../core/goal/proof.js';
import { hang } from '../../../core/leanText/text.js';
import { blockOf, spelling, tokenize, type Token } from '../../../core/leanText/tokens.js';
import { fillsOf, scriptOf } from './align.js';
import { codeBlocks } from './blocks.js';
import { isSetting, type ParsedGoal } from './goal.js';
import { usedHelpers, helperText, renamed, withGoalPrefix, type ReplyCommand } from './helpers.js';

/** Each candidate costs a check. */
const MOST_CANDIDATES = 4;
/** These belong to a declaration, and cannot stand in a hole. */
const CLAUSES = new Set(['termination_by', 'decreasing_by', 'where']);
/** The start of a term that is no tactic. */
const TERM_START = /^(?:[⟨@λ]|fun$|[A-Z]|\w+\.\w)/;
/** A goal state or a message, which models quote in blocks of their own. */
const QUOTED_OUTPUT = /^\s*(?:⊢ |(?:\S+:\d+:\d+: )?error\b)/m;

/** A script for each hole. `restated` is the reply's version of the goal, where the scripts use it as a helper. */
interface Solution {
  fills: string[];
  restated?: string;
}

function statementSpelling(tokens: readonly Token[]): string {
  return spelling(tokens.slice(2, bodyIndex(tokens)));
}

/** The reply's versions of the goal's declaration, the likeliest last. If it has none, its last theorem is taken. */
function copiesOf(parsed: ParsedGoal, written: ReplyCommand[]): ReplyCommand[] {
  const { declaration } = parsed;
  const fresh = written.filter(
    ({ command }) => isDeclaration(command) && !parsed.restated.has(spelling(command.tokens)),
  );
  const named = fresh.filter(({ command }) =>
    declaration.name
      ? command.name && sameName(command.name, declaration.name)
      : command.keyword === declaration.keyword && !command.name,
  );
  const alike = ({ command }: ReplyCommand): boolean =>
    statementSpelling(command.tokens) === statementSpelling(declaration.tokens);
  const theorems = fresh.filter(({ command }) => THEOREMS.has(command.keyword) || command.keyword === 'example');
  if (named.length > 0) return named.toSorted((a, b) => Number(alike(a)) - Number(alike(b)));
  if (written.some(({ command }) => command.keyword === '')) return [];
  return theorems.some(alike) ? theorems.filter(alike) : theorems.slice(-1);
}

/** A theorem that recurses, or has clauses of its own, is kept whole as a helper that the goal follows from. */
function throughHelper(parsed: ParsedGoal, copy: ReplyCommand, scopes: string[]): Solution[] {
  const { name, keyword } = copy.command;
  if (!parsed.isBare || !name || !THEOREMS.has(keyword)) return [];
  const main = name.replace(/[^.]*$/, `${parsed.prefix}main`);
  const restated = renamed(helperText(copy, scopes), new Map([[name, main]]));
  return [{ restated, fills: [`apply ${main} <;> assumption`] }];
}

function fromCopy(parsed: ParsedGoal, copy: ReplyCommand, scopes: string[]): Solution[] {
  const { text, command } = copy;
  const start = bodyIndex(command.tokens);
  if (start < 0) return [];
  const body = command.tokens.slice(start);
  const needsDeclaration = body[0]!.text !== ':=' || body.some(({ text, depth }) => depth === 0 && CLAUSES.has(text));
  if (parsed.isBare && needsDeclaration) return throughHelper(parsed, copy, scopes);
  const kept = fillsOf(parsed.whole, text, command.tokens.slice(1)) ?? fillsOf(parsed.body, text, body);
  // A proof of the whole statement may also close the one hole that the author's own steps lead to.
  const single = parsed.piece.target.holes.length === 1 && !needsDeclaration && body.length > 1;
  const fills = kept ?? (single ? [scriptOf(text, body.slice(1), true)] : undefined);
  if (!fills?.every(Boolean)) return [];
  const changed = statementSpelling(command.tokens) !== statementSpelling(parsed.declaration.tokens);
  const hasOptions = scopes.some((scope) => scope.startsWith('set_option'));
  return [{ fills }, ...(changed || hasOptions ? throughHelper(parsed, copy, scopes) : [])];
}

function bareScript({ text, command }: ReplyCommand): string {
  const tokens = command.tokens.slice(command.tokens[0]!.text === ':=' ? 1 : 0);
  const isTerm = tokens[0] !== undefined && (tokens[0].text === 'by' || TERM_START.test(tokens[0].text));
  return scriptOf(text, tokens, isTerm);
}

/** Code with no declaration around it: the whole body, one hole's tactics, or a block for each hole. */
function fromBare(parsed: ParsedGoal, bare: ReplyCommand[]): Solution[] {
  const count = parsed.piece.target.holes.length;
  const bodies = bare.toReversed().flatMap((one) => {
    const script = bareScript(one);
    const wrapped = [`:= by${hang(`\n${script}`, 2)}`, `:= ${blockOf(one.text, one.command.tokens)}`, script];
    const fills = wrapped.map((text) => fillsOf(parsed.body, text, tokenize(text))).find(Boolean);
    return [...(fills ? [{ fills }] : []), ...(count === 1 ? [{ fills: [script] }] : [])];
  });
  return count > 1 && bare.length >= count ? [...bodies, { fills: bare.slice(-count).map(bareScript) }] : bodies;
}

/**
 * The proofs that some blocks of code may be read as, the likeliest first. Only the text of the holes and new helper
 * declarations are taken, so the statement, the imports and the definitions are always the file's own.
 */
export function readCode(parsed: ParsedGoal, blocks: readonly string[]): Proof[] {
  const written = blocks
    .flatMap((text) => commandsOf(text).map((command) => ({ text, command })))
    .filter(({ text, command }) => command.keyword !== '' || !QUOTED_OUTPUT.test(text.slice(0, command.end)));
  const loose = written
    .filter(({ command }) => isSetting(command) && !parsed.restated.has(spelling(command.tokens)))
    .map(({ text, command }) => blockOf(text, command.tokens));
  const scopesOf = ({ command }: ReplyCommand): string[] => [...new Set([...loose, ...command.prefixes])];
  const copies = copiesOf(parsed, written).slice(-MOST_CANDIDATES).toReversed();
  const offered = written.filter((one) => !copies.includes(one));

  // Models open namespaces out of habit, some of which do not exist, so the candidate without them comes first.
  const candidates = ({ fills, restated }: Solution, scopes: string[]): Proof[] => {
    const needed = usedHelpers(parsed, [...fills, restated].join('\n'), offered);
    const opens = restated
      ? []
      : scopes.filter((scope) => scope.startsWith('open') && !parsed.declaration.prefixes.includes(scope));
    return [false, true].map((scoped) => ({
      helpers: [
        ...needed.map((one) => helperText(one, scoped ? scopesOf(one) : one.command.prefixes)),
        ...(restated ? [restated] : []),
      ],
      fills: fills.map((fill) => [...(scoped ? opens.map((scope) => `${scope} in`) : []), fill].join('\n')),
    }));
  };
  const bare = written.filter(({ command }) => command.keyword === '').slice(-MOST_CANDIDATES * 8);
  const proofs = [
    ...copies.flatMap((copy) =>
      fromCopy(parsed, copy, scopesOf(copy)).flatMap((one) => candidates(one, scopesOf(copy))),
    ),
    ...fromBare(parsed, bare).flatMap((body) => candidates(body, loose)),
  ].filter(({ fills }) => fills.every(Boolean) && !fills.every((fill) => /^(?:sorry|admit)$/.test(fill)));
  const distinct = [...new Map(proofs.map((proof) => [JSON.stringify(proof), proof])).values()];
  return distinct.slice(0, MOST_CANDIDATES).map((proof) => withGoalPrefix(parsed, proof));
}

export function readReply(parsed: ParsedGoal, reply: string): Proof[] {
  return readCode(parsed, codeBlocks(reply));
}
