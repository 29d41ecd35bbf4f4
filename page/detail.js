import { dot, element, hashOf, muted, placeOf, RUN_WORDS, stateOf, when } from 'page/dom.js';

/** For each kind of link, the headings of its two ends. */
const RELATIONS = {
  split: ['Sub-lemmas', 'Split from'],
  rests: ['Rests on', 'Conditional proofs that wait for it'],
  dep: ['Depends on', 'Needed by'],
};

const heading = (title) => element('h3', {}, title);
const code = (title, text) => (text ? [heading(title), element('pre', {}, text)] : []);

function list(title, items) {
  const rows = items.map((item) => element('li', {}, item));
  return rows.length > 0 ? [heading(title), element('ul', {}, rows)] : [];
}

function related(goal, links, goalOf) {
  const link = (other) => [dot(other.outcome), element('a', { href: hashOf(other) }, other.declaration)];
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

function history({ runs, attempts }) {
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
          !lessons.includes(lesson) && lesson && element('pre', {}, lesson),
        ]),
    ),
  ];
}

export function webUiLink(href, text) {
  return element('a', { href, target: '_blank', rel: 'noreferrer' }, text);
}

/** Everything that is known of one goal. */
export function detailOf(goal, { links, webUi }, goalOf) {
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
