import type { Link, PageData } from '../src/report/data.js';
import { dot, element, hashOf, muted, placeOf, RUN_WORDS, stateOf, when, type Content, type PageGoal } from './dom.js';

/** For each kind of link, the headings of its two ends. */
const RELATIONS: Record<Link['kind'], [string, string]> = {
  split: ['Sub-lemmas', 'Split from'],
  rests: ['Rests on', 'Conditional proofs that wait for it'],
  dep: ['Depends on', 'Needed by'],
};

type GoalById = (id: string) => PageGoal;

const heading = (title: string): Node => element('h3', {}, title);
const code = (title: string, text: string | false | undefined): Node[] =>
  text ? [heading(title), element('pre', {}, text)] : [];

function list(title: string, items: Content[]): Node[] {
  const rows = items.map((item) => element('li', {}, item));
  return rows.length > 0 ? [heading(title), element('ul', {}, rows)] : [];
}

function related(goal: PageGoal, links: Link[], goalOf: GoalById): Node[] {
  const link = (other: PageGoal): Node[] => [
    dot(other.outcome),
    element('a', { href: hashOf(other) }, other.declaration),
  ];
  return Object.entries(RELATIONS).flatMap(([kind, [needs, neededBy]]) => {
    const ofKind = links.filter((one) => one.kind === kind);
    const below = ofKind.filter(({ from }) => from === goal.id).map(({ to }) => goalOf(to));
    const above = ofKind.filter(({ to }) => to === goal.id).map(({ from }) => goalOf(from));
    // A proof can also rest on a declaration that is no goal here, such as a dependency's.
    const rests = kind === 'rests' ? (goal.restsOn ?? []) : [];
    const outside = rests.filter((name) => !below.some(({ declaration }) => declaration === name));
    return [...list(needs, [...below.map(link), ...outside]), ...list(neededBy, above.map(link))];
  });
}

function history({ runs, attempts }: PageGoal): Node[] {
  const lessons = [...new Set(runs.flatMap(({ lesson }) => lesson ?? []))];
  return [
    ...list(
      'Runs',
      runs.map(({ outcome, provider, ended }) => [
        dot(outcome),
        `${RUN_WORDS[outcome]} by ${provider} `,
        muted('span', when(ended)),
      ]),
    ),
    ...list(
      'Lessons',
      lessons.map((lesson) => element('pre', {}, lesson)),
    ),
    ...list(
      'Attempts',
      attempts
        .toReversed()
        .map(({ step, failed, lesson, at }) => [
          `${step}${failed ? ': failed' : ''} `,
          muted('span', when(at)),
          lesson && !lessons.includes(lesson) && element('pre', {}, lesson),
        ]),
    ),
  ];
}

export function webUiLink(href: string, text: string): Node {
  return element('a', { href, target: '_blank', rel: 'noreferrer' }, text);
}

/** Everything that is known of one goal. */
export function detailOf(goal: PageGoal, { links, webUi }: PageData, goalOf: GoalById): Node[] {
  const query = webUi && encodeURIComponent(`${webUi.attribute}=${JSON.stringify(goal.id)}`);
  return [
    element('h2', {}, goal.declaration),
    element('p', {}, element('span', { className: `badge ${goal.outcome}` }, stateOf(goal)), placeOf(goal)),
    muted('p', goal.id, webUi && [' · ', webUiLink(`${webUi.workflows}?query=${query}`, 'Its cycles in Temporal')]),
    ...code('Why it is left alone', goal.reason),
    ...code('Statement', goal.statement !== goal.proof && goal.statement),
    ...code(goal.outcome === 'conditional' ? 'Conditional proof' : 'Proof', goal.proof),
    ...code('Counterexample', goal.counterexample),
    ...code('Where it stuck', goal.stuck),
    ...related(goal, links, goalOf),
    ...history(goal),
  ];
}
