import { blockOf, KINDS, type ParsedRecord, type Kind } from '../aisp.js';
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

/** A parsed record, with its file's name and a way to report its violations. */
export interface RecordFile extends ParsedRecord {
  /** The file's name, without its folder and extension. */
  stem: string;
  report(code: string, message: string): void;
}

/** The rest of the queue, for the rules that look beyond one record. */
export interface QueueLookup {
  exists(path: string): boolean;
  isGoal(id: string | undefined): boolean;
  phaseOf(id: string | undefined): string | undefined;
  /** Whether the library or an archive has this index record. */
  indexed(sha: string): boolean;
  /** The `sha` of `goals/<id>.lean`, if there is such a file. */
  statementSha(id: string | undefined): string | undefined;
}

export function quoted(value: string | undefined): string {
  return value === undefined ? 'missing' : `'${value.length > 100 ? `${value.slice(0, 100)}…` : value}'`;
}

export function expectField(
  record: RecordFile,
  code: string,
  key: string,
  valid: (value: string | undefined) => boolean,
  expected: string,
): void {
  const value = record.fields.get(key);
  if (!valid(value)) record.report(code, `${key} is ${quoted(value)}, and must be ${expected}`);
}

export function expectOneOf(record: RecordFile, code: string, key: string, values: readonly string[]): void {
  expectField(record, code, key, (value) => values.includes(value ?? ''), `one of ${values.join(', ')}`);
}

/** The header, the type line, the Ω block and the closing line. */
export function checkFrame(record: RecordFile, kind: Kind): void {
  const { type, gamma } = KINDS[kind];
  if (record.header?.type !== type) record.report('GB001', `the first line must be 𝔸5.1.${type}.<name>@<date>`);
  if (record.gamma !== gamma) record.report('GB001', `the type line must be γ≔${gamma}`);
  if (!blockOf(record, 'Ω')) record.report('GB017', 'the ⟦Ω⟧ block is missing');
  if (!record.closed) record.report('GB017', 'the closing line ⟦Ε⟧⟨…⟩ is missing');
}

/** The file's name is these fields, joined by dots, and so is the header's. */
export function checkName(record: RecordFile, kind: Kind, keys: string[], code: string, fileCode = code): void {
  const parts = record.stem.split('.');
  const wellNamed = parts.length === keys.length && parts.every(isId);
  if (wellNamed) {
    keys.forEach((key, at) => expectField(record, code, key, (value) => value === parts[at], 'as in the file name'));
  } else {
    record.report(fileCode, `the file name must be ${keys.map((key) => `<${key}>`).join('.')}.aisp, of a-z, 0-9 and -`);
  }
  const name = wellNamed ? record.stem : keys.map((key) => record.fields.get(key)).join('.');
  if (record.header?.type === KINDS[kind].type && record.header.name !== name) {
    record.report(code, `the header names ${quoted(record.header.name)}, and must name ${quoted(name)}`);
  }
}

const MAX_QUOTED = 0.3;

export function checkProse(record: RecordFile): void {
  if (!record.blocks.some((block) => block.body.includes('"'))) return;
  const text = record.blocks.map((block) => block.body.replace(/\s/g, '')).join('');
  const inQuotes = Array.from(text.matchAll(/"([^"]*)"/g), (match) => match[1]).join('');
  const share = [...inQuotes].length / [...text].length;
  if (share > MAX_QUOTED) record.report('GB009', `${share.toFixed(2)} of it is quoted text, and at most 0.30 may be`);
}
