import { proofStarts, fileCommands, namesOf, type Command } from '../../core/leanText/commands.js';
import type { Declaration } from '../../core/goal/declaration.js';
import { parseHeader } from '../../core/leanText/header.js';
import { endsInComment, mask, NAME_PART } from '../../core/leanText/lexer.js';
import { lineEnd } from '../../core/leanText/text.js';
import { paragraphs } from './compose.js';
import { closersOf, isContext } from './scopes.js';

/** How many places to try for the start of a proof. */
const MAX_CUTS = 3;

const wordsOf = (text: string): string[] => text.match(new RegExp(NAME_PART, 'gu')) ?? [];

interface Part {
  command: Command;
  /** With the comments above it. */
  text: string;
  /** The last part of each name that it declares. */
  names: string[];
  words: string[];
}

/** Gives the texts of goal files that might state one of a file's open theorems, shortest first. Lean says which does. */
export function goalExtractor(text: string, open: Declaration[]): (target: Declaration) => string[] {
  const headerEnd = parseHeader(text).end;
  let from = headerEnd;
  const parts = fileCommands(text).map((command): Part => {
    const end = text.slice(command.end, lineEnd(text, command.end)).includes('/-')
      ? command.end
      : lineEnd(text, command.end);
    const own = text.slice(from, end).replace(/^\s*\n/, '');
    from = end;
    const names = namesOf(command).map((name) => wordsOf(name).at(-1) ?? '');
    return { command, text: own, names, words: wordsOf(text.slice(command.start, command.end)) };
  });
  const holds = ({ command }: Part, { holes }: Declaration): boolean =>
    holes.some((hole) => hole.start >= command.start && hole.start < command.end);

  /** A goal file may hold no other `sorry`, so open declarations stay out, with all that mentions them. */
  const tainted = new Set<string>();
  const usable = parts.filter((part) => {
    const isOut = open.some((declaration) => holds(part, declaration)) || part.words.some((word) => tainted.has(word));
    if (isOut && !isContext(part.command)) part.names.forEach((name) => tainted.add(name));
    return isContext(part.command) || (!isOut && !/^(?:#|example$)/.test(part.command.keyword));
  });

  /** What the statement names, directly or not, with the instances, attributes and notation that concern those names. */
  function needed(above: Part[], statement: string): Part[] {
    const wanted = new Set(wordsOf(statement));
    const declared = new Set(above.flatMap((part) => part.names));
    const kept = new Set<Part>();
    const isWanted = (part: Part): boolean => {
      if (isContext(part.command) || part.names.some((name) => wanted.has(name))) return true;
      if (part.names.length > 0 && !/\binstance\s/.test(mask(part.text))) return false;
      return part.words.every((word) => !declared.has(word) || wanted.has(word) || part.names.includes(word));
    };
    for (let size = -1; size !== kept.size;) {
      size = kept.size;
      for (const part of above.toReversed()) {
        if (kept.has(part) || !isWanted(part)) continue;
        kept.add(part);
        part.words.forEach((word) => wanted.add(word));
      }
    }
    return above.filter((part) => kept.has(part));
  }

  return (target) => {
    const own = parts.find((part) => holds(part, target));
    if (!own) return [];
    const above = usable.filter(({ command }) => command.end <= own.command.start);
    const closers = closersOf(above.map((part) => part.command)).join('\n');
    const candidates = proofStarts(own.command.tokens)
      .slice(0, MAX_CUTS)
      .flatMap((cut) => {
        const statement = text.slice(target.span.start, cut).trimEnd();
        const theorem = `${statement}${endsInComment(statement) ? '\n   ' : ''} := by\n  sorry`;
        return [needed(above, statement), above].map((chosen) =>
          paragraphs(text.slice(0, headerEnd), ...chosen.map((part) => part.text), theorem, closers),
        );
      });
    return [...new Set(candidates)];
  };
}
