import type { Environment } from './index.js';

const SECRET_NAME = /(?:^|_)(?:API_?KEY|ACCESS_KEY|TOKEN|SECRET|(?:PG)?PASSWORD)$/i;
/** Local servers take any word as a key, such as `ollama` or `EMPTY`. Hiding it would mangle ordinary text. */
const PLAIN_WORD = /^(?:[A-Z]?[a-z]{0,15}|[A-Z]{0,15}|\d{0,7})$/;
/** The shortest run of a key's characters that is taken for a piece of it. */
const FRAGMENT = 8;
/** A key as providers echo it, with its middle starred out. */
const MASKED = /(?<![\w-])([\w-]*)(?:\*{3,}|\.{3}|…)([\w-]*)/g;
const HIDDEN = '[redacted]';

/** The values in an environment that must never be written anywhere. */
export function secretsOf(env: Environment): string[] {
  const values = Object.entries(env).flatMap(([name, value = '']) => [
    SECRET_NAME.test(name) ? value.trim() : '',
    /^[a-z][\w+]*:\/\/[^/@:]*:([^/@]+)@/i.exec(value)?.[1] ?? '',
  ]);
  return [...new Set(values)].filter((value) => value.length >= 4 && !PLAIN_WORD.test(value));
}

function withoutFragments(text: string, secret: string): string {
  const size = Math.min(FRAGMENT, secret.length);
  const covered = new Uint8Array(text.length + 1);
  for (let from = 0; from + size <= secret.length; from++) {
    const fragment = secret.slice(from, from + size);
    for (let at = text.indexOf(fragment); at >= 0; at = text.indexOf(fragment, at + 1)) covered.fill(1, at, at + size);
  }
  let result = '';
  let end = 0;
  for (let start = covered.indexOf(1); start >= 0; start = covered.indexOf(1, end)) {
    result += text.slice(end, start);
    end = covered.indexOf(0, start);
    result += PLAIN_WORD.test(text.slice(start, end)) ? text.slice(start, end) : HIDDEN;
  }
  return result + text.slice(end);
}

/** Hides each secret, any long piece of one, and its starred-out form. */
export function redact(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  const unmasked = text.replace(MASKED, (whole, head: string, tail: string) =>
    head.length + tail.length >= 4 && secrets.some((secret) => secret.startsWith(head) && secret.endsWith(tail))
      ? HIDDEN
      : whole,
  );
  return secrets.reduce(withoutFragments, unmasked);
}
