import { byId, dot, element, hashOf, muted, number, placeOf, plural, stateOf, type PageGoal } from './dom.js';

export const OUTCOMES = ['proved', 'conditional', 'open', 'refuted', 'skipped'];
const PAGE = 200;

const fold = (text: string): string => text.normalize('NFC').toLowerCase();

function searchText(goal: PageGoal): string {
  const lessons = [...goal.runs, ...goal.attempts].map(({ lesson }) => lesson);
  return fold([goal.id, goal.declaration, goal.file, stateOf(goal), goal.statement, goal.proof, ...lessons].join('\n'));
}

/** The list, the search box and the filters. `onFilter` gets the goals that match. */
export function drawList(goals: PageGoal[], onFilter: (matches: PageGoal[]) => void): { choose(goal: PageGoal): void } {
  const texts = goals.map(searchText);
  const wanted = new Set<string>();
  let matches = goals;
  let chosen: PageGoal | undefined;

  function row(goal: PageGoal): Node {
    const title = element('p', {}, dot(goal.outcome), goal.declaration);
    const about = muted('p', `${stateOf(goal)} · ${goal.parent ? 'sub-lemma' : placeOf(goal)}`);
    return element('li', {}, element('a', { href: hashOf(goal), ariaCurrent: String(goal === chosen) }, title, about));
  }

  function showMore(): void {
    const list = byId('list');
    list.append(...matches.slice(list.childElementCount, list.childElementCount + PAGE).map(row));
    byId('more').hidden = list.childElementCount === matches.length;
    byId('count').textContent = `${number(matches.length)} of ${number(goals.length)}`;
  }

  function filter(): void {
    const words = fold((byId('search') as HTMLInputElement).value).split(/\s+/);
    matches = goals.filter(
      ({ outcome }, at) =>
        (wanted.size === 0 || wanted.has(outcome)) && words.every((word) => texts[at]!.includes(word)),
    );
    byId('list').replaceChildren();
    showMore();
    onFilter(matches);
  }

  for (const outcome of OUTCOMES) {
    const count = goals.filter((goal) => goal.outcome === outcome).length;
    const properties = { className: outcome, ariaPressed: 'false', title: `${plural(count, 'goal')}, with sub-lemmas` };
    const button = element('button', properties, dot(outcome), `${number(count)} ${outcome}`);
    button.addEventListener('click', () => {
      if (!wanted.delete(outcome)) wanted.add(outcome);
      button.ariaPressed = String(wanted.has(outcome));
      filter();
    });
    if (count > 0) byId('filters').append(button);
  }
  byId('search').addEventListener('input', filter);
  byId('more').addEventListener('click', showMore);
  showMore();

  return {
    choose(goal) {
      chosen = goal;
      for (const link of byId('list').querySelectorAll('a')) link.ariaCurrent = String(link.hash === hashOf(goal));
    },
  };
}
