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

export const INFIX = new Map([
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

/** The least level of each prefix operator's operand. */
export const PREFIX = new Map([
  ['¬', 40],
  ['!', 40],
  ['-', 75],
  ['~~~', 100],
  ['↑', ARGUMENT],
]);

export const CLOSER: Record<string, string> = { '(': ')', '[': ']', '#[': ']', '{': '}', '⟨': '⟩', '⦃': '⦄' };
