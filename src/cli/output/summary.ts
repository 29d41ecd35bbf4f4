import type { Outcome } from '../../board/schema.js';
import type { Totals } from '../../core/spending.js';
import { indent } from '../../core/leanText/text.js';
import type { GoalReport, Report } from '../../run/report.js';
import type { RunReport } from '../../run/run.js';
import { grouped, plural, printable, type Colours } from './terminal.js';

const OUTCOMES: Outcome[] = ['proved', 'conditional', 'refuted', 'open', 'skipped'];
const TINTS = { proved: 'green', conditional: 'cyan', refuted: 'red', open: 'yellow', skipped: 'dim' } as const;
const DETAIL_COLUMN = 13;
const MAX_DETAIL_LINES = 12;

export function countOutcomes(goals: readonly { outcome: Outcome }[]): Record<Outcome, number> {
  const counts = { proved: 0, conditional: 0, refuted: 0, open: 0, skipped: 0 };
  for (const goal of goals) counts[goal.outcome]++;
  return counts;
}

export function countsLine(counts: Record<Outcome, number>, colours: Colours): string {
  const total = OUTCOMES.reduce((sum, outcome) => sum + counts[outcome], 0);
  const parts = OUTCOMES.filter((outcome) => counts[outcome] > 0).map((outcome) =>
    colours[TINTS[outcome]](`${grouped(counts[outcome])} ${outcome}`),
  );
  return total === 0 ? 'No goals.' : `${plural(total, 'goal')}: ${parts.join(', ')}.`;
}

function detailOf(goal: GoalReport): string | undefined {
  const { id, reason, restsOn, counterexample, stuck, outcome, inReview, paused } = goal;
  if (paused) return `paused: \`unsorry resume ${id}\` lets it go on`;
  if (inReview) return 'waits for its pull request to be merged';
  if (restsOn) return `rests on ${restsOn.join(', ')}`;
  if (outcome === 'refuted') return counterexample ? `false for ${counterexample}` : 'its negation is proved';
  if (reason || !stuck) return reason;
  // The target is at the end of a goal state.
  const lines = stuck.split('\n');
  const shown = lines.length > MAX_DETAIL_LINES ? ['…', ...lines.slice(-MAX_DETAIL_LINES)] : lines;
  return `stuck at\n${indent(shown.join('\n'), 2)}`;
}

function goalLines(goal: GoalReport, colours: Colours): string[] {
  const place = goal.line === undefined ? goal.file : `${goal.file}:${goal.line}`;
  const outcome = colours[TINTS[goal.outcome]](goal.outcome.padEnd(DETAIL_COLUMN - 1));
  const detail = detailOf(goal);
  return [
    `${outcome} ${printable(`${place}  ${goal.declaration}`)}`,
    ...(detail ? [colours.dim(indent(printable(detail), DETAIL_COLUMN))] : []),
  ];
}

export function errorLines({ errors }: Report, colours: Colours): string[] {
  return errors.map(({ file, message }) => {
    const text = /^\d+:\d+:/.test(message)
      ? `${file}:${message}`
      : message.includes(file)
        ? message
        : `${file}: ${message}`;
    return `${colours.red('error'.padEnd(DETAIL_COLUMN - 1))} ${indent(printable(text), DETAIL_COLUMN).trimStart()}`;
  });
}

function usageLine({ requests, unreported, input, cached, output, cost }: Totals): string {
  const tokens = `${plural(input, 'token')} in (${grouped(cached)} cached), ${grouped(output)} out`;
  const unknown = unreported
    ? ` That counts all that was reserved for ${plural(unreported, 'request')} of unknown usage.`
    : '';
  return `Model: ${plural(requests, 'request')}, ${tokens}${cost === undefined ? '' : `, $${cost.toFixed(2)}`}.${unknown}`;
}

/** The goals that decide a run's exit code: the named ones, or else all of the user's. */
export function goalsOfRun({ goals, sublemmas, named }: RunReport): GoalReport[] {
  return named.length === 0 ? goals : [...goals, ...sublemmas].filter((goal) => named.includes(goal.id));
}

/** A queue holds thousands of goals that were proved long ago. */
const MAX_PROVED_LISTED = 500;

export function summary(report: RunReport, colours: Colours): string {
  const goals = goalsOfRun(report);
  const counts = countOutcomes(goals);
  const listed = counts.proved > MAX_PROVED_LISTED ? goals.filter((goal) => goal.outcome !== 'proved') : goals;
  const details = [...listed.flatMap((goal) => goalLines(goal, colours)), ...errorLines(report, colours)];
  const lines = [...details, ...(details.length > 0 ? [''] : []), countsLine(counts, colours)];
  if (report.usage) lines.push(usageLine(report.usage));
  if (report.written.length > 0) lines.push(`Wrote ${plural(report.written.length, 'file')}.`);
  if (report.pending.length > 0) {
    lines.push(
      `\`unsorry diff\` shows the changes to ${plural(report.pending.length, 'file')}, and \`unsorry apply\` writes them.`,
    );
  }
  return `${lines.join('\n')}\n`;
}
