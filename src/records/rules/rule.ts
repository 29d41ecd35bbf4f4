import { blockOf, KINDS, type Aisp, type Kind } from '../aisp.js';
import { isId } from '../values.js';

export interface Violation {
  code: string;
  path: string;
  message: string;
}

/** One line, whatever the record held. */
export function formatViolation({ code, path, message }: Violation): string {
  return `${code} ${path}: ${message}`.replace(/[\p{Cc}\u2028\u2029]/gu, '\uFFFD');
}

/** A record under examination. */
export interface Subject extends Aisp {
  /** The file's name, without its folder and extension. */
  stem: string;
  report(code: string, message: string): void;
}

/** The rest of the queue, for the rules that look beyond one record. */
export interface Surroundings {
  exists(path: string): boolean;
  isGoal(id: string | undefined): boolean;
  phaseOf(id: string | undefined): string | undefined;
  /** Whether the library or an archive has this index record. */
  indexed(sha: string): boolean;
  /** The `sha` of `goals/<id>.lean`, if there is such a file. */
  statementSha(id: string | undefined): string | undefined;
}

export function shown(value: string | undefined): string {
  return value === undefined ? 'missing' : `'${value.length > 100 ? `${value.slice(0, 100)}…` : value}'`;
}

export function expectField(
  subject: Subject,
  code: string,
  key: string,
  valid: (value: string | undefined) => boolean,
  expected: string,
): void {
  const value = subject.fields.get(key);
  if (!valid(value)) subject.report(code, `${key} is ${shown(value)}, and must be ${expected}`);
}

export function expectOneOf(subject: Subject, code: string, key: string, values: readonly string[]): void {
  expectField(subject, code, key, (value) => values.includes(value ?? ''), `one of ${values.join(', ')}`);
}

/** The header, the type line, the Ω block and the closing line. */
export function checkFrame(subject: Subject, kind: Kind): void {
  const { type, gamma } = KINDS[kind];
  if (subject.header?.type !== type) subject.report('GB001', `the first line must be 𝔸5.1.${type}.<name>@<date>`);
  if (subject.gamma !== gamma) subject.report('GB001', `the type line must be γ≔${gamma}`);
  if (!blockOf(subject, 'Ω')) subject.report('GB017', 'the ⟦Ω⟧ block is missing');
  if (!subject.closed) subject.report('GB017', 'the closing line ⟦Ε⟧⟨…⟩ is missing');
}

/** The file's name is these fields, joined by dots, and so is the header's. */
export function checkName(subject: Subject, kind: Kind, keys: string[], code: string, fileCode = code): void {
  const parts = subject.stem.split('.');
  const wellNamed = parts.length === keys.length && parts.every(isId);
  if (wellNamed) {
    keys.forEach((key, at) => expectField(subject, code, key, (value) => value === parts[at], 'as in the file name'));
  } else {
    subject.report(
      fileCode,
      `the file name must be ${keys.map((key) => `<${key}>`).join('.')}.aisp, of a-z, 0-9 and -`,
    );
  }
  const name = wellNamed ? subject.stem : keys.map((key) => subject.fields.get(key)).join('.');
  if (subject.header?.type === KINDS[kind].type && subject.header.name !== name) {
    subject.report(code, `the header names ${shown(subject.header.name)}, and must name ${shown(name)}`);
  }
}

const MAX_QUOTED = 0.3;

export function checkProse(subject: Subject): void {
  if (!subject.blocks.some((block) => block.body.includes('"'))) return;
  const text = subject.blocks.map((block) => block.body.replace(/\s/g, '')).join('');
  const quoted = Array.from(text.matchAll(/"([^"]*)"/g), (match) => match[1]).join('');
  const share = [...quoted].length / [...text].length;
  if (share > MAX_QUOTED) subject.report('GB009', `${share.toFixed(2)} of it is quoted text, and at most 0.30 may be`);
}
