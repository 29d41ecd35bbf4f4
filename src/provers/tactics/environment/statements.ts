import { headerKey } from '../../../core/leanText/header.js';
import { settingKey } from '../../../lean/launch.js';
import type { Known, Module } from '../../library.js';
import { messagesOf, type SearchSession } from '../search/session.js';
import { digest } from '../search/memory.js';
import { PRINTING } from '../term/goal.js';
import { parse } from '../term/parse.js';
import type { Term } from '../term/term.js';
import { symbolsOf } from './symbols.js';

/** A theorem may have these though the goal does not, since its premises need them. */
const COMMON = new Set('≤ < ¬ ∈ ∣ Nat Bool Prop Type Sort true false fun BEq LawfulBEq DecidableEq'.split(' '));
/** The relations that Lean prints by name where their namespace is not open. */
const NOTATION: Record<string, string> = {
  Sublist: '<+',
  Perm: '~',
  IsPrefix: '<+:',
  IsSuffix: '<:+',
  IsInfix: '<:+:',
};
const NAME_WORTH = 25;
const SECONDS = { least: 0.5, most: 3 };

const symbolSets = new WeakMap<Known, string[]>();

/** The library's theorems that speak of nothing but these symbols. Short ones about named functions come first. */
export function within(modules: Module[], symbols: Set<string>, most: number): Known[] {
  const allowed = new Set([...COMMON, ...[...symbols].flatMap((symbol) => [symbol, NOTATION[symbol] ?? symbol])]);
  const scored = modules.flatMap(({ theorems }) =>
    theorems.flatMap((theorem) => {
      const { name, statement } = theorem;
      if (!symbols.has(name.slice(0, name.indexOf('.')))) return [];
      const head = statement.split(':=')[0]!;
      const own = symbolSets.get(theorem) ?? [...symbolsOf(`${name.slice(0, name.lastIndexOf('.'))} ${head}`)];
      symbolSets.set(theorem, own);
      if (!own.every((symbol) => allowed.has(symbol))) return [];
      const foreign = own.filter((symbol) => !symbols.has(symbol) && symbol.length < 3).length;
      const functions = own.filter((symbol) => /^[a-z]/.test(symbol) && symbols.has(symbol)).length;
      return { theorem, score: head.length + NAME_WORTH * (foreign - functions) };
    }),
  );
  return scored
    .sort((a, b) => a.score - b.score)
    .slice(0, most)
    .map(({ theorem }) => theorem);
}

/** Each theorem's statement as Lean prints it, which is asked once. One that is not in scope is left out. */
export async function statementsOf(session: SearchSession, theorems: Known[], above = ''): Promise<Map<string, Term>> {
  const { file } = session.piece;
  const setting = digest(settingKey(file), headerKey(file.text));
  const { statements } = session.caches;
  const keyOf = ({ name, statement }: Known): string => `${setting}${name} ${statement}`;
  const unknown = theorems.filter((theorem) => !statements.has(keyOf(theorem)));
  if (unknown.length > 0) {
    const queries = unknown.map(({ name }) => `#check @${name}\n`);
    const result = await session.check(
      `${above}${PRINTING.replaceAll(' in ', '\n')}${queries.join('')}`,
      Math.min(Math.max(session.left, SECONDS.least), SECONDS.most),
    );
    const answers = messagesOf(result.kind === 'done' ? result.diagnostics : [], 'information');
    const printed = new Map(
      answers.map((answer) => /^@?(\S+) :\s([^]*)/.exec(answer)?.slice(1) as [string, string]).filter(Boolean),
    );
    for (const theorem of result.kind === 'done' ? unknown : []) {
      const text = printed.get(theorem.name);
      statements.set(keyOf(theorem), text === undefined ? false : parse(text));
    }
  }
  return new Map(
    theorems.flatMap((theorem) => {
      const statement = statements.get(keyOf(theorem));
      return statement ? [[theorem.name, statement]] : [];
    }),
  );
}
