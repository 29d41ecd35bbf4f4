import which from 'which';

/** Takes one line of progress, or a warning, for the user. */
export type Report = (message: string) => void;

/** The machine, as the user's environment describes it. */
export interface Host {
  env: Record<string, string | undefined>;
  cache: string;
  report: Report;
  /** For `doctor`: a missing tool is not installed, and `NotInstalled` is thrown instead. */
  lookOnly?: boolean;
}

export class NotInstalled extends Error {}

export async function onPath({ env }: Host, program: string): Promise<string | undefined> {
  if (!env.PATH) return undefined;
  return (await which(program, { path: env.PATH, nothrow: true })) ?? undefined;
}
