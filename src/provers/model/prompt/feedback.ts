import type { Diagnostic } from '../../../core/goal/declaration.js';
import type { Failure } from '../../../core/goal/failure.js';
import { helperOffset, renderThrough } from '../../../core/leanText/render.js';
import { lineEnd, lineStart } from '../../../core/leanText/text.js';
import type { Workpiece } from '../../../core/goal/workpiece.js';
import { clip, fence, listing, paragraphs, section, signature, takeWithin } from './format.js';
import type { Module } from '../../library.js';
import { errorsIn } from '../../polish/index.js';
import { mostRelevant } from './relevance.js';

const UNKNOWN_NAME = /unknown (?:constant|identifier) [`']([^`\s]+)[`']/gi;
const ALTERNATIVES = 5;

/** Lines count from the start of the quoted attempt, since the model does not see the whole file. */
function located(text: string, from: number, { span, column, message }: Diagnostic, room: number): string {
  const line = text.slice(from, span.start).split('\n').length;
  const source = clip(text.slice(lineStart(text, span.start), lineEnd(text, span.start)).trim(), 120);
  return `Line ${line}, column ${column}, in \`${source}\`:\n${fence(clip(message, room), 'text')}`;
}

/** The last attempt with what Lean said of it, and real names near any that it made up. */
export function feedback(piece: Workpiece, failure: Failure, modules: readonly Module[], room: number): string {
  const { file, target } = piece;
  const { proof, diagnostics = [] } = failure.candidate ?? {};
  const text = proof?.fills.length === target.holes.length ? renderThrough(file.text, target, proof) : '';
  const from = helperOffset(file.text, target);
  const errors = text ? errorsIn(piece, diagnostics) : [];
  const messages = errors.map((error) => located(text, from, error, room / 5));
  const said = errors.map(({ message }) => message).join('\n');
  const goals = failure.goals.filter((goal) => !said.includes(goal)).map((goal) => clip(goal, room / 10));
  const unknown = [...new Set([...said.matchAll(UNKNOWN_NAME)].map((match) => match[1]!))].slice(0, 4);
  const theorems = unknown.length > 0 ? modules.flatMap((module) => module.theorems) : [];
  const near = unknown.flatMap((name) => mostRelevant(theorems, name, ALTERNATIVES, 'name')).map(signature);
  const attempt = text ? fence(clip(text.slice(from), room * 0.35)) : `Tried: ${clip(failure.tried, room / 10)}`;
  const verdict = errors.some(({ message }) => message === failure.error) ? [] : [clip(failure.error, room / 8)];
  const complaints = takeWithin([...verdict, ...messages], room * 0.4);
  return paragraphs(
    section('The last attempt, which failed', paragraphs(attempt, ...complaints)),
    listing('Goals that it left open', goals, room * 0.13, '\n\n'),
    listing('Lemmas that exist, with names like the unknown ones', near, room * 0.1),
  );
}
