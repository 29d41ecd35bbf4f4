import type { PageData } from '../src/report/data.js';
import { detailOf, webUiLink } from './detail.js';
import { byId, element, hashOf, muted, number, plural, when } from './dom.js';
import { drawGraph } from './graph.js';
import { drawList, OUTCOMES } from './list.js';
import { drawThroughput } from './throughput.js';

/** Restyling thousands of goals takes longer than a keystroke, so the graph waits for a pause in typing. */
const TYPING_MS = 200;

const data = JSON.parse(byId('data').textContent) as PageData;
const { goals, errors, webUi } = data;
const goalsById = new Map(goals.map((goal) => [goal.id, goal]));
const goalsByHash = new Map(goals.map((goal) => [hashOf(goal), goal]));

function drawHeader(): void {
  const own = goals.filter(({ parent }) => !parent);
  const count = (outcome: string): number => own.filter((goal) => goal.outcome === outcome).length;
  document.title = `${data.name} · unsorry report`;
  byId('name').append(data.name);
  byId('made').append(when(data.made), ...(webUi ? [' · ', webUiLink(webUi.workflows, 'Temporal Web UI')] : []));
  byId('headline').append(`${number(count('proved'))} of ${plural(own.length, 'goal')} proved`);
  if (own.length < goals.length) {
    byId('headline').append(muted('span', ` · ${plural(goals.length - own.length, 'sub-lemma')} besides`));
  }
  byId('share').append(...OUTCOMES.map((name) => element('span', { className: name, style: `flex: ${count(name)}` })));
}

function drawErrors(): void {
  byId('errors').hidden = errors.length === 0;
  byId('errors').append(element('summary', {}, `${plural(errors.length, 'error')} in the project's files`));
  for (const { file, message } of errors) byId('errors').append(element('pre', {}, `${file}: ${message}`));
}

drawHeader();
drawErrors();
drawThroughput(goals);

let fading: number | undefined;
const list = drawList(goals, (matches) => {
  clearTimeout(fading);
  fading = setTimeout(() => graph.highlight(matches), TYPING_MS);
});
const graph = drawGraph(byId('graph'), data, (id) => (location.hash = hashOf({ id })));
byId('fit').addEventListener('click', graph.fit);

/** The address names the chosen goal, so that links and the back button work. */
function showChosen(): void {
  const named = goalsByHash.get(location.hash);
  const goal = named ?? goals[0];
  if (!goal) return byId('detail').replaceChildren(muted('p', 'This project has no goals.'));
  byId('detail').replaceChildren(...detailOf(goal, data, (id) => goalsById.get(id)!));
  byId('detail').scrollTop = 0;
  list.choose(goal);
  graph.choose(goal.id, { reveal: named !== undefined });
}

addEventListener('hashchange', showChosen);
showChosen();
