import { byId, element, muted, number, RUN_WORDS, when, type PageGoal } from './dom.js';

const SECONDS = {
  second: 1,
  '5 seconds': 5,
  '15 seconds': 15,
  minute: 60,
  '5 minutes': 300,
  '15 minutes': 900,
  hour: 3600,
  '6 hours': 21_600,
  day: 86_400,
  week: 604_800,
  '30 days': 2_592_000,
};
const FEWEST_BARS = 20;
const MOST_BARS = 80;

/** Finished runs, as stacked bars over time. */
export function drawThroughput(goals: PageGoal[]): void {
  const runs = goals
    .flatMap((goal) => goal.runs.map(({ outcome, ended }) => ({ outcome, at: Date.parse(ended) / 1000 })))
    .filter(({ at }) => !Number.isNaN(at))
    .sort((a, b) => a.at - b.at);
  if (runs.length === 0) return byId('chart').append(muted('p', 'No run has ended yet.'));
  const [began, ended] = [runs[0]!.at, runs.at(-1)!.at];
  const span = ended - began;
  const longest = Math.ceil(span / MOST_BARS / SECONDS.day);
  const fitting = Object.entries(SECONDS).find(([, seconds]) => span / seconds < MOST_BARS);
  const [period, step] = fitting ?? [`${number(longest)} days`, longest * SECONDS.day];
  const last = Math.floor(ended / step);
  const first = Math.min(Math.floor(began / step), last - FEWEST_BARS + 1);
  const bars = Array.from({ length: last - first + 1 }, () => ({ proved: 0, decomposed: 0, failed: 0 }));
  for (const { at, outcome } of runs) bars[Math.floor(at / step) - first]![outcome]++;
  const peak = Math.max(...bars.map((bar) => bar.proved + bar.decomposed + bar.failed));
  const timeOf = (index: number): string => when((first + index) * step * 1000);

  byId('period').append(`runs per ${period}, at most ${number(peak)}`);
  byId('axis').append(element('span', {}, timeOf(0)), element('span', {}, timeOf(bars.length)));
  for (const [index, bar] of bars.entries()) {
    const counts = Object.entries(bar) as [keyof typeof bar, number][];
    const title = `${timeOf(index)}: ${counts.map(([outcome, count]) => `${count} ${RUN_WORDS[outcome]}`).join(', ')}`;
    const parts = counts.map(([className, count]) =>
      element('span', { className, style: `height: ${(100 * count) / peak}%` }),
    );
    byId('chart').append(element('div', { title }, parts));
  }
}
