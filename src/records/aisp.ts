/** The value "none". */
export const NONE = '∅';

export interface Block {
  letter: string;
  body: string;
  /** The offset of the body in the record's text. */
  start: number;
}

/** The parts that were found in an AISP record, the text format of a queue. It may still be invalid. */
export interface ParsedRecord {
  header: { type: string; name: string; date: string } | undefined;
  /** What follows `γ≔`. */
  gamma: string | undefined;
  blocks: Block[];
  /** Of all blocks together. Where a key is repeated, the first counts. */
  fields: Map<string, string>;
  /** Whether it has the closing line `⟦Ε⟧⟨…⟩`. */
  closed: boolean;
}

const HEADER = /^[^\S\r\n]*𝔸\d+(?:\.\d+)*\.([a-z]+)\.([^@\s]+)@(\d{4}-\d\d-\d\d)[^\S\r\n]*(?:[\r\n]|$)/;
const GAMMA = /^γ≔(\S+)[^\S\r\n]*$/m;
const BLOCK = /⟦([^⟦⟧:{\s]+)(?::[^⟦⟧]*)?⟧\{([^}]*)\}/g;
const CLOSING = /⟦Ε⟧⟨[^⟦⟩]*⟩/;
const SEGMENT = /[^;\r\n]+/g;

function blocksOf(text: string): Block[] {
  // With the unclosed tail cut off, no block's search for its brace can fail, so the scan is linear.
  return Array.from(text.slice(0, text.lastIndexOf('}') + 1).matchAll(BLOCK), (match) => ({
    letter: match[1]!,
    body: match[2]!,
    start: match.index + match[0].length - 1 - match[2]!.length,
  }));
}

function keyOf(segment: string): string {
  return segment.slice(0, Math.max(0, segment.indexOf('≜'))).trim();
}

export function parseRecord(text: string): ParsedRecord {
  const header = HEADER.exec(text);
  const blocks = blocksOf(text);
  const fields = new Map<string, string>();
  for (const { body } of blocks) {
    for (const segment of body.match(SEGMENT) ?? []) {
      const key = keyOf(segment);
      if (key && !fields.has(key)) fields.set(key, segment.slice(segment.indexOf('≜') + 1).trim());
    }
  }
  return {
    header: header ? { type: header[1]!, name: header[2]!, date: header[3]! } : undefined,
    gamma: GAMMA.exec(text)?.[1],
    blocks,
    fields,
    closed: CLOSING.test(text),
  };
}

export function blockOf(blocks: Block[], letter: string): Block | undefined {
  return blocks.find((block) => block.letter === letter);
}

/** The items of `⟨a,b⟩`, or nothing when it is not a list. */
export function parseList(value: string): string[] | undefined {
  if (!value.startsWith('⟨') || !value.endsWith('⟩')) return undefined;
  const inner = value.slice(1, -1).trim();
  return inner === '' ? [] : inner.split(',').map((item) => item.trim());
}

/** Changes one field and no other byte. A new field joins the Λ block, or else the first, in that block's style. */
export function setField(text: string, key: string, value: string): string {
  const blocks = blocksOf(text);
  for (const { body, start } of blocks) {
    for (const { 0: segment, index } of body.matchAll(SEGMENT)) {
      if (keyOf(segment) !== key) continue;
      const old = segment.slice(segment.indexOf('≜') + 1).trim();
      const end = start + index + segment.trimEnd().length;
      return text.slice(0, end - old.length) + value + text.slice(end);
    }
  }
  const block = blockOf(blocks, 'Λ') ?? blocks[0];
  if (!block) throw new RangeError(`A record with no block cannot hold ${key}.`);
  const content = block.body.trimEnd();
  const separator = content === '' ? '' : (content.match(/\r?\n[ \t]*/g)?.at(-1) ?? '; ');
  const end = block.start + content.length;
  return `${text.slice(0, end)}${separator}${key}≜${value}${text.slice(end)}`;
}

export type Fields = Record<string, string | number | undefined>;

/** Fields with no value are left out. */
function pairs(fields: Fields): string[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    if (value === undefined) return [];
    if (/[{};\r\n]/.test(String(value))) throw new RangeError(`A record cannot hold ${key}≜${value}.`);
    return `${key}≜${value}`;
  });
}

export function inlineBlock(name: string, fields: Fields): string {
  return `⟦${name}⟧{${pairs(fields).join('; ')}}`;
}

export function multilineBlock(name: string, content: Fields | string): string {
  const lines = typeof content === 'string' ? [content] : pairs(content);
  return `⟦${name}⟧{\n${lines.map((line) => `  ${line}\n`).join('')}}`;
}

/** The header's type and the `γ` line of each kind of record. */
export const KINDS = {
  goal: { type: 'goal', gamma: 'unsorry.goal' },
  index: { type: 'lemma', gamma: 'unsorry.lemma.index' },
  decomposition: { type: 'decomp', gamma: 'unsorry.decomposition' },
  run: { type: 'run', gamma: 'unsorry.proof.run' },
  translation: { type: 'tr', gamma: 'unsorry.translation' },
  claim: { type: 'claim', gamma: 'unsorry.claim' },
} as const;
export type Kind = keyof typeof KINDS;

/** `time` is ISO 8601, and gives the header's date. */
export function renderRecord(kind: Kind, name: string, time: string, blocks: string[]): string {
  const { type, gamma } = KINDS[kind];
  return [`𝔸5.1.${type}.${name}@${time.slice(0, 10)}`, `γ≔${gamma}`, ...blocks, '⟦Ε⟧⟨δ≜0.60;τ≜◊⁺⟩', ''].join('\n');
}
