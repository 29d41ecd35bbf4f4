/** What is read of an answer from GitHub. */
export interface Answer {
  status: number;
  headers: Record<string, string | number | undefined>;
  message?: string;
}

const LEAST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;

/**
 * How long GitHub must be left alone after this answer, by its documented rules; 0 when it set no limit. `strikes`
 * counts the limited answers in a row before this one.
 */
export function waitAfter({ status, headers, message = '' }: Answer, strikes: number, now: number): number {
  const refused = status === 403 || status === 429;
  const asked = refused ? Number(headers['retry-after']) * 1000 : NaN;
  const spent = String(headers['x-ratelimit-remaining']) === '0';
  // The reset is a time on GitHub's clock, which the answer gives too.
  const reset = spent ? Number(headers['x-ratelimit-reset']) * 1000 - (Date.parse(String(headers.date)) || now) : NaN;
  const stated = [asked, reset].filter(Number.isFinite);
  if (stated.length > 0) return Math.min(LONGEST_WAIT_MS, Math.max(1000, ...stated));
  const limited = status === 429 || (refused && (spent || /rate limit|abuse/i.test(message)));
  return limited ? Math.min(LONGEST_WAIT_MS, LEAST_WAIT_MS * 2 ** strikes) : 0;
}
