import { parseHeader } from '../../../core/header.js';
import { lemmaText, type Lemma } from '../../../core/proof.js';
import { applyEdits, type Span } from '../../../core/text.js';
import { moduleName } from '../paths.js';
import { closersOf, commandsOf, type Command } from './commands.js';
import { mask } from './mask.js';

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
  return commandsOf(text.slice(0, span.start));
}

/** Closes the namespaces and sections that the theorem stands in. */
export function closing(goal: GoalText): string {
  return closersOf(goal.text, above(goal)).join('\n');
}

function without(text: string, pattern: RegExp): string {
  const found = Array.from(mask(text).matchAll(pattern), ({ index, 0: word }) => [index, index + word.length] as const);
  return applyEdits(
    text,
    found.map(([start, end]) => ({ start, end, text: '' })),
  );
}

/** An import passes on no private name. */
function opened(text: string): string {
  return without(text, /(?<![\w.'])(?<!open )private\s+/g);
}

/** The goal file with its definitions under the names that they have in `definitionsOf`. */
export function withOpenDefinitions({ text, span }: GoalText): string {
  return opened(text.slice(0, span.start)) + text.slice(span.start);
}

/** A module of all that stands above the theorem, or nothing when none of that is a definition. */
export function definitionsOf(goal: GoalText): string | undefined {
  if (above(goal).every((command) => command.isContext)) return undefined;
  const text = without(opened(goal.text.slice(0, goal.span.start)), /(?<=^\s*|noncomputable )local\s+(?=instance\s)/gm);
  return paragraphs(text.trimEnd(), closing(goal));
}

/** A file with this theorem in the goal's place, and with imports for its definitions. */
function inContext(goal: GoalText, imports: string[], theorem: string): string {
  const context = above(goal).flatMap(({ isContext, start, end }) => (isContext ? goal.text.slice(start, end) : []));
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

/** Sibling sub-lemmas are imported together, so their helpers must not be seen outside their own modules. */
export function privateHelper(helper: string): string {
  const head = /(?<=^ *|\] *|\sin +)(?:(?:noncomputable|nonrec) +)*(?:theorem|lemma|def|abbrev)\s/gm;
  const masked = mask(helper);
  const bare = [...masked.matchAll(head)].filter(
    ({ index }) => !/(?:private|protected)\s*$/.test(masked.slice(0, index)),
  );
  return applyEdits(
    helper,
    bare.map(({ index }) => ({ start: index, end: index, text: 'private ' })),
  );
}
