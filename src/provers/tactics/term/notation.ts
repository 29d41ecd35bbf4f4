import type { Term } from './term.js';

export interface Infix {
  level: number;
  /** The least level of each operand. */
  left: number;
  right: number;
}

export const ARGUMENT = 1024;
export const APPLICATION = 1023;
export const RELATIONS = '= ≠ < > ≤ ≥ ∣ ∈ ∉ ⊆ ⊂ ≍ ≈ ~ <+ <+: <:+ <:+:'.split(' ');
export const CONNECTIVES = ['∧', '∨', '→', '↔', '¬'];

function group(level: number, leans: 'left' | 'right' | 'neither', symbols: string[]): [string, Infix][] {
  const infix = { level, left: leans === 'left' ? level : level + 1, right: leans === 'right' ? level : level + 1 };
  return symbols.map((symbol) => [symbol, infix]);
}

const INFIX = new Map([
  ...group(20, 'neither', ['↔']),
  ...group(25, 'right', ['→']),
  ...group(30, 'right', ['∨', '⊕']),
  ...group(30, 'left', ['||']),
  ...group(33, 'left', ['^^']),
  ...group(35, 'right', ['∧', '×']),
  ...group(35, 'left', ['&&']),
  ...group(50, 'neither', [...RELATIONS, '==', '!=']),
  ...group(55, 'left', ['|||', '>>=']),
  ...group(58, 'left', ['^^^']),
  ...group(60, 'left', ['&&&']),
  ...group(65, 'left', ['+', '-', '++', '∪']),
  ...group(67, 'right', ['::']),
  ...group(70, 'left', ['*', '/', '%', '∩']),
  ...group(75, 'left', ['<<<', '>>>']),
  ...group(75, 'right', ['^']),
  ...group(90, 'right', ['∘']),
  ...group(100, 'right', ['<$>']),
]);

export const INFIX_SYMBOLS = [...INFIX.keys()];

/** A project's own operator is taken to bind as `*` does. */
export function infixOf(symbol: string): Infix | undefined {
  return (
    INFIX.get(symbol) ?? (/^(?![¬∀∃↑∅⋯⊢⊤⊥∑∏⋃⋂√↦←])(?=\P{ASCII})\p{Sm}$/u.test(symbol) ? INFIX.get('*') : undefined)
  );
}

/** The least level of each prefix operator's operand. */
export const PREFIX = new Map([
  ['¬', 40],
  ['!', 40],
  ['-', 75],
  ['~~~', 100],
  ['↑', ARGUMENT],
]);

/** Brackets that only a project's or a library's own notation uses. */
export const OWN_BRACKETS: Record<string, string> = { '⟦': '⟧', '⟪': '⟫', '⌊': '⌋', '⌈': '⌉' };

export const CLOSER: Record<string, string> = {
  ...OWN_BRACKETS,
  '(': ')',
  '[': ']',
  '#[': ']',
  '{': '}',
  '⟨': '⟩',
  '⦃': '⦄',
};

/** Whether a term is written in notation that Lean does not come with. */
export function isOwnNotation({ form, head }: Term): boolean {
  if (form === 'raw') return !/\b(?:match|let|have|do|fun|if)\b/.test(head);
  return form === 'operator' ? !INFIX.has(head) && !PREFIX.has(head) : Object.hasOwn(OWN_BRACKETS, head[0]!);
}
