import { parseHeader } from '../../../core/header.js';
import { mask } from '../../../core/mask.js';
import type { Span } from '../../../core/text.js';

/** A top-level command, found by layout alone. Whatever is built from these is then put to Lean. */
export interface Command extends Span {
  /** Masked. */
  code: string;
  /** It declares nothing, and its effect does not pass through an import. */
  isContext: boolean;
}

const anyOf = (words: string): string => `(?:${words.replaceAll(' ', '|')})(?![\\w'.!?])`;

const MODIFIER = anyOf('private protected public noncomputable nonrec partial unsafe local scoped meta');
const ATTRIBUTES = /@\[(?:[^[\]]|\[[^[\]]*\])*\]/.source;
const PREFIX = `(?:${ATTRIBUTES}\\s*|${MODIFIER}\\s*)*`;
const NAMED = anyOf('theorem lemma def abbrev instance axiom opaque structure inductive class alias irreducible_def');
const SCOPE = anyOf('open set_option variable universe namespace section end include omit seal unseal');
const OTHER = anyOf(
  'example mutual attribute export deriving\\s+instance macro macro_rules syntax notation3? infix[lr]? prefix postfix ' +
    'elab elab_rules declare_syntax_cat initialize run_cmd grind_pattern d?simproc unif_hint #[a-z]\\w+',
);
const STARTS = new RegExp(`^(?:@\\[|${MODIFIER}|${NAMED}|${SCOPE}|${OTHER})`);
const ONLY_PREFIX = new RegExp(`^${PREFIX}$`);
const CONTEXT = new RegExp(
  `^(?:${SCOPE}|${PREFIX}section\\b|(?:${ATTRIBUTES}\\s*)?local\\s+(?!instance)|attribute\\s*\\[\\s*(?:local\\s|-))`,
);
const BOUNDARY = new RegExp(`^${PREFIX}(namespace|section|end)\\b\\s*`);
const JOINED = new RegExp(`\\sin\\s+${PREFIX}(?:${NAMED}|${OTHER})`);
const DECLARES = new RegExp(`(?:^|\\sin\\s+|\\n *)${PREFIX}(?:class\\s+)?${NAMED}\\s+([^\\s:({[⦃]+)`, 'dg');

function isUnfinished(code: string): boolean {
  if (/^mutual\b/.test(code)) return !/\send$/.test(code.slice(-4));
  return /\sin$/.test(code.slice(-3)) || ONLY_PREFIX.test(code);
}

/** The commands after the header. A span runs from its first token to its last. */
export function commandsOf(text: string): Command[] {
  const masked = mask(text);
  const from = parseHeader(text).end;
  const spans: Span[] = [];
  let margin = 0;
  for (const line of masked.slice(from).matchAll(/^( *)(\S(?:.*\S)?)/gm)) {
    const column = text.slice(from + line.index).search(/[^ ]/);
    const [start, end] = [from + line.index + line[1]!.length, from + line.index + line[0].length];
    const last = spans.at(-1);
    const current = (): string => masked.slice(last!.start, last!.end);
    // An indented `open` is a tactic, and an indented `private` is on a field, unless what it follows has no body.
    const mayStart = (): boolean => column <= margin || CONTEXT.test(current()) || /^(?:theorem|def) /.test(line[2]!);
    if (!last || (STARTS.test(line[2]!) && mayStart() && !isUnfinished(current()))) {
      spans.push({ start, end });
      margin = column;
    } else {
      last.end = end;
    }
  }
  return spans.map((span) => {
    const code = masked.slice(span.start, span.end);
    return { ...span, code, isContext: CONTEXT.test(code) && !JOINED.test(code) };
  });
}

/** The names that a command declares, as they are written, each with the offset just after it. */
export function namesOf(text: string, command: Command): { name: string; end: number }[] {
  return Array.from(command.code.matchAll(DECLARES), (match) => {
    const start = command.start + match.indices![1]![0];
    const name = text.slice(start, start + match[1]!.length).replace(/\.$/, '');
    return { name, end: start + name.length };
  });
}

/** Where a theorem's proof may begin, likeliest first: at a `:=`, `|` or `where` that no bracket or `let` holds. */
export function proofStarts(command: Command): number[] {
  const starts = [];
  let [depth, bindings] = [0, 0];
  for (const { 0: token, index } of command.code.matchAll(
    /[([{⟨⦃)\]}⟩⦄]|:=|\b(?:let|have)I?\b|\bwhere\b|(?<=\s)\| /g,
  )) {
    if ('([{⟨⦃'.includes(token)) depth++;
    else if (')]}⟩⦄'.includes(token)) depth--;
    else if (depth > 0) continue;
    else if (/^(?:let|have)/.test(token)) bindings++;
    else if (token === ':=' && bindings > 0) bindings--;
    else starts.push({ at: command.start + index, isBar: token === '| ' });
  }
  return starts.sort((a, b) => Number(a.isBar) - Number(b.isBar)).map(({ at }) => at);
}

/** A namespace or section, with the command that opens it and those that stand in it directly. The file has no name. */
interface Scope {
  name: string[];
  commands: Command[];
}

/** The scopes that these commands leave open, outermost first. */
export function scopesOf(text: string, commands: Command[]): Scope[] {
  const open: Scope[] = [{ name: [], commands: [] }];
  for (const command of commands) {
    const found = command.isContext ? BOUNDARY.exec(command.code) : null;
    const name = found ? text.slice(command.start + found[0].length, command.end).split('.') : [];
    if (found?.[1] === 'end') {
      for (let left = name.length; left > 0 && open.length > 1; left--) {
        open.at(-1)!.name.pop();
        if (open.at(-1)!.name.length > 0 && left === 1) open.at(-1)!.commands.push(command);
        if (open.at(-1)!.name.length === 0) open.pop();
      }
    } else if (found) open.push({ name, commands: [command] });
    else open.at(-1)!.commands.push(command);
  }
  return open;
}

/** The `end` commands that close what these commands leave open. */
export function closersOf(text: string, commands: Command[]): string[] {
  const [, ...named] = scopesOf(text, commands);
  return named.map(({ name }) => `end ${name.join('.')}`.trimEnd()).reverse();
}
