import { createHash } from 'node:crypto';

const matches =
  (pattern: RegExp) =>
  (value: string | undefined): boolean =>
    value !== undefined && pattern.test(value);

export const isId = matches(/^[a-z0-9][a-z0-9-]*$/);
export const isSha = matches(/^[0-9a-f]{64}$/);
export const isCount = matches(/^\d+$/);
export const isPositive = matches(/^0*[1-9]\d*$/);
export const isRunId = matches(/^\d{8}t\d{12}z-[0-9a-f]{8}$/);
/** A solver is named as on GitHub. */
export const isHandle = matches(/^[A-Za-z0-9](?:[A-Za-z0-9-]{0,37}[A-Za-z0-9])?$/);
/** A model or an effort. */
export const isToken = matches(/^[A-Za-z0-9][\w.:+/-]*$/);

/** A time as records write it: UTC, in whole seconds. */
export function toTimestamp(time: string): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

export function isTimestamp(value: string | undefined): boolean {
  return value !== undefined && !Number.isNaN(Date.parse(value)) && toTimestamp(value) === value;
}

/** A relative path that stays inside the repository, and that no program would take for an option. */
export function isRepositoryPath(path: string | undefined): boolean {
  return !!path && !/^[-/]|^[A-Za-z]:|[\\\0]|(?:^|\/)\.\.(?:\/|$)/.test(path);
}

/** Absent or garbled reads as 0. The bound keeps it within any database's integer. */
export function toInteger(value: string | undefined): number {
  return /^[+-]?\d+$/.test(value ?? '') ? Math.max(-1e9, Math.min(1e9, Number(value))) || 0 : 0;
}

/** The nearest valid id, which is empty when the text has no letter or digit to use. */
export function toId(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return plain.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
}

/** The goal that this one was split from directly or not, or itself if it is no sub-goal. */
export function rootOf(goal: string): string {
  return goal.replace(/(?:-s\d+)+$/, '');
}

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** A goal file's `sha`. Every agent must compute the same one, so this follows the protocol's rule and not our lexer. */
export function statementSha(lean: string): string {
  const body = lean
    .split(/\r\n?|\n/)
    .filter((line) => !/^\s*(?:--|import)/.test(line))
    .join('\n');
  const start = body.search(/(?<![\p{L}\p{N}_])(?:theorem|lemma)(?![\p{L}\p{N}_])/u);
  const [statement] = body.slice(Math.max(0, start)).split(':=', 1);
  return sha256(statement!.replace(/\s+/g, ' ').trim());
}
