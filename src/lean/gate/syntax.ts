import { hash } from 'node:crypto';
import type { Span } from '../../core/leanText/text.js';
import type { Syntax, Token, Tree } from './wire.js';

export const COMMAND = 'Lean.Parser.Command.';
export const TERM = 'Lean.Parser.Term.';
export const TACTIC = 'Lean.Parser.Tactic.';

export function isTree(syntax: Syntax | undefined): syntax is Tree {
  return syntax?.length === 2;
}

export function kindOf(syntax: Syntax | undefined): string {
  return isTree(syntax) ? syntax[0] : '';
}

export function childrenOf(syntax: Syntax | undefined): Syntax[] {
  return isTree(syntax) ? syntax[1] : [];
}

/** Visits nodes in source order, and goes into those for which `visit` does not give false. Depth costs no stack. */
export function walk(syntax: Syntax, visit: (node: Syntax, parent: Tree | undefined) => boolean | void): void {
  const pending: [Syntax, Tree | undefined][] = [[syntax, undefined]];
  for (let next; (next = pending.pop());) {
    const [node, parent] = next;
    if (visit(node, parent) === false || !isTree(node)) continue;
    for (const child of node[1].toReversed()) pending.push([child, node]);
  }
}

/** The outermost nodes that pass a test, leaving out quotations, which are data. */
export function findAll(syntax: Syntax, test: (node: Tree) => boolean): Tree[] {
  const found: Tree[] = [];
  walk(syntax, (node) => {
    if (!isTree(node) || /(?:\.quot|Quot|\.quotSeq)$/.test(node[0])) return false;
    if (test(node)) found.push(node);
    return found.at(-1) !== node;
  });
  return found;
}

export function tokensOf(syntax: Syntax): Token[] {
  const tokens: Token[] = [];
  walk(syntax, (node) => {
    if (!isTree(node)) tokens.push(node);
    return kindOf(node) !== 'hygieneInfo';
  });
  return tokens;
}

export function textOf(syntax: Syntax): string {
  return tokensOf(syntax)
    .map(([text]) => text)
    .join('');
}

/** In bytes. */
export function spanOf(syntax: Syntax): Span | undefined {
  const placed = tokensOf(syntax).filter((token) => token[1] !== null);
  return placed[0] && { start: placed[0][1]!, end: placed.at(-1)![2]! };
}

/** A comment that is only text. The other kind, with Verso's markup, is elaborated. */
export function isPlainComment(syntax: Syntax | undefined): boolean {
  // The text is a bare token before Lean 4.36, and a `commentBody` node from then on.
  const isText = (child: Syntax): boolean => !isTree(child) || child[0] === `${COMMAND}commentBody`;
  return /^Lean\.Parser\.Command\.(?:docComment|moduleDoc)$/.test(kindOf(syntax)) && childrenOf(syntax).every(isText);
}

/** Equal for syntax that differs only in layout and comments. The nodes in `blanks` count as alike. */
export function keyOf(syntax: Syntax, blanks: readonly Syntax[] = []): string {
  const parts: unknown[] = [];
  walk(syntax, (node) => {
    if (blanks.includes(node) || isPlainComment(node)) return false;
    if (!isTree(node)) parts.push(node[3] ? [node[0]] : node[0]);
    else parts.push(node[0], node[1].filter((child) => !isPlainComment(child)).length);
    return true;
  });
  return hash('sha256', JSON.stringify(parts), 'base64');
}
