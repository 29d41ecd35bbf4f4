import { fileCommands, type Command } from '../../core/leanText/commands.js';
import { parseHeader } from '../../core/leanText/header.js';
import { ID_REST, mask } from '../../core/leanText/lexer.js';
import { lemmaText, type Lemma } from '../../core/goal/proof.js';
import { applyEdits, type Edit, type Span } from '../../core/leanText/text.js';
import { moduleName } from '../paths.js';
import { closersOf, isContext, scopesOf } from './scopes.js';

const PRIVATE = new RegExp(String.raw`(?<!${ID_REST}|\.)private\s+`, 'gu');
const LOCAL_INSTANCE = new RegExp(String.raw`(?<!${ID_REST}|[.[])local\s+(?=instance\s)`, 'gu');

/** A goal file, and the span of its theorem. */
export interface GoalText {
  text: string;
  span: Span;
}

/** Joins parts with a blank line, and leaves out the empty ones. */
export function paragraphs(...parts: string[]): string {
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** Adds the library files that the text does not import already. */
export function withImports(text: string, paths: string[]): string {
  const { imports, end } = parseHeader(text);
  const present = new Set(imports.map(({ name }) => `library/${name.join('/')}.lean`));
  const lines = paths.filter((path) => !present.has(path)).map((path) => `import ${moduleName(path)}`);
  if (lines.length === 0) return text;
  return end === 0 ? `${lines.join('\n')}\n\n${text}` : [text.slice(0, end), ...lines].join('\n') + text.slice(end);
}

function above({ text, span }: GoalText): Command[] {
  return fileCommands(text.slice(0, span.start));
}

/** Closes the namespaces and sections that the theorem stands in. */
export function closing(goal: GoalText): string {
  return closersOf(above(goal)).join('\n');
}

function removals(text: string, { start, end }: Span, pattern: RegExp): Edit[] {
  return Array.from(mask(text.slice(start, end)).matchAll(pattern), ({ index, 0: word }) => ({
    start: start + index,
    end: start + index + word.length,
    text: '',
  }));
}

/**
 * A module of all that stands above the theorem, or nothing when none of that is a definition. An import passes on
 * neither a private name nor a local instance, so those that the theorem can see are made public.
 */
export function definitionsOf(goal: GoalText): string | undefined {
  const commands = above(goal);
  if (commands.every(isContext)) return undefined;
  const edits = [
    ...commands.flatMap((command) => (isContext(command) ? [] : removals(goal.text, command, PRIVATE))),
    ...scopesOf(commands)
      .flatMap((scope) => scope.commands)
      .flatMap((command) => removals(goal.text, command, LOCAL_INSTANCE)),
  ];
  return paragraphs(applyEdits(goal.text.slice(0, goal.span.start), edits).trimEnd(), closing(goal));
}

/** A file with this theorem in the goal's place, and with imports for its definitions. */
function inContext(goal: GoalText, imports: string[], theorem: string): string {
  const context = scopesOf(above(goal))
    .flatMap((scope) => scope.commands)
    .filter(isContext)
    .map(({ start, end }) => goal.text.slice(start, end));
  const header = goal.text.slice(0, parseHeader(goal.text).end);
  return withImports(paragraphs(header, context.join('\n'), theorem, closing(goal)), imports);
}

/** The goal itself, where one of the imports has its definitions. */
export function sharedGoal(goal: GoalText, imports: string[]): string {
  return inContext(goal, imports, goal.text.slice(goal.span.start, goal.span.end));
}

export function subGoal(goal: GoalText, imports: string[], lemma: Lemma): string {
  return inContext(goal, imports, lemmaText(lemma));
}
