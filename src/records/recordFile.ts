import { blockOf, KINDS, parseRecord, type Kind, type ParsedRecord } from './aisp.js';
import { isId } from './values.js';

/** The largest share of a record that may be quoted text. */
const MAX_QUOTED = 0.3;

export interface Violation {
  code: string;
  path: string;
  message: string;
}

/** One line, whatever the record held. */
export function formatViolation({ code, path, message }: Violation): string {
  return `${code} ${path}: ${message}`.replace(/[\p{Cc}\u2028\u2029]/gu, '\uFFFD');
}

export function quoted(value: string | undefined): string {
  return value === undefined ? 'missing' : `'${value.length > 100 ? `${value.slice(0, 100)}…` : value}'`;
}

/** A record that is being checked, with the checks that every kind of record shares. Each adds to `violations`. */
export class RecordFile {
  readonly parsed: ParsedRecord;

  constructor(
    private readonly path: string,
    /** What its path says that it is named: as a rule, the file's name without its extension. */
    readonly stem: string,
    text: string,
    readonly violations: Violation[] = [],
  ) {
    this.parsed = parseRecord(text);
  }

  get(key: string): string | undefined {
    return this.parsed.fields.get(key);
  }

  block(letter: string): string | undefined {
    return blockOf(this.parsed.blocks, letter)?.body;
  }

  report(code: string, message: string): void {
    this.violations.push({ code, path: this.path, message });
  }

  expect(code: string, key: string, isValid: (value: string | undefined) => boolean, expected: string): void {
    if (!isValid(this.get(key))) this.report(code, `${key} is ${quoted(this.get(key))}, and must be ${expected}`);
  }

  expectOneOf(code: string, key: string, values: readonly string[]): void {
    this.expect(code, key, (value) => values.includes(value ?? ''), `one of ${values.join(', ')}`);
  }

  /** The header, the type line, the Ω block and the closing line. */
  checkFrame(kind: Kind): void {
    const { type, gamma } = KINDS[kind];
    if (this.parsed.header?.type !== type) this.report('GB001', `the first line must be 𝔸5.1.${type}.<name>@<date>`);
    if (this.parsed.gamma !== gamma) this.report('GB001', `the type line must be γ≔${gamma}`);
    if (this.block('Ω') === undefined) this.report('GB017', 'the ⟦Ω⟧ block is missing');
    if (!this.parsed.closed) this.report('GB017', 'the closing line ⟦Ε⟧⟨…⟩ is missing');
  }

  /** The frame, and that both the file and the header are named by these fields, joined by dots. */
  checkFrameAndName(kind: Kind, keys: string[], code: string, fileCode = code): void {
    this.checkFrame(kind);
    const parts = this.stem.split('.');
    const wellNamed = parts.length === keys.length && parts.every(isId);
    if (wellNamed) {
      keys.forEach((key, at) => this.expect(code, key, (value) => value === parts[at], 'as in the file name'));
    } else {
      this.report(fileCode, `the file name must be ${keys.map((key) => `<${key}>`).join('.')}.aisp, of a-z, 0-9 and -`);
    }
    const { header } = this.parsed;
    const name = wellNamed ? this.stem : keys.map((key) => this.get(key)).join('.');
    if (header?.type === KINDS[kind].type && header.name !== name) {
      this.report(code, `the header names ${quoted(header.name)}, and must name ${quoted(name)}`);
    }
  }

  checkProse(): void {
    if (!this.parsed.blocks.some((block) => block.body.includes('"'))) return;
    const text = this.parsed.blocks.map((block) => block.body.replace(/\s/g, '')).join('');
    const inQuotes = Array.from(text.matchAll(/"([^"]*)"/g), (match) => match[1]).join('');
    const share = [...inQuotes].length / [...text].length;
    if (share > MAX_QUOTED) this.report('GB009', `${share.toFixed(2)} of it is quoted text, and at most 0.30 may be`);
  }
}
