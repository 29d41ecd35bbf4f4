import type Cytoscape from 'cytoscape';
import type { PageData } from '../src/report/data.js';
import { arrange } from './arrange.js';
import type { PageGoal } from './dom.js';

/** The page has the library in a script of its own. */
declare const cytoscape: typeof Cytoscape;

export interface Graph {
  fit(): void;
  /** Fades every other goal. */
  highlight(matches: PageGoal[]): void;
  choose(id: string, options: { reveal: boolean }): void;
}

const PADDING = 24;
const LABEL_LENGTH = 19;
const READABLE_ZOOM = 1.15;
/** Past this many goals, the first view is too far out for names, and goals are drawn large enough to fill it. */
const CROWD = 300;

/** A shape for each outcome, so that colour is not the only sign. */
const SHAPES = {
  proved: 'ellipse',
  conditional: 'diamond',
  open: 'rectangle',
  refuted: 'triangle',
  skipped: 'hexagon',
};

function styleOf(container: HTMLElement, size: number): Cytoscape.StylesheetJson {
  const colour = (name: string): string => getComputedStyle(container).getPropertyValue(`--${name}`).trim();
  const line = (name: string): Cytoscape.Css.Edge => ({
    'line-color': colour(name),
    'target-arrow-color': colour(name),
  });
  const rules: Record<string, Cytoscape.Css.Node | Cytoscape.Css.Edge> = {
    node: {
      width: size,
      height: size,
      label: 'data(label)',
      color: colour('text'),
      'font-family': 'system-ui, sans-serif',
      'font-size': 11,
      'min-zoomed-font-size': 7,
      'text-valign': 'bottom',
      'text-margin-y': 5,
      'text-background-color': colour('card'),
      'text-background-opacity': 0.85,
    },
    ...Object.fromEntries(
      Object.entries(SHAPES).map(([outcome, shape]) => [`.${outcome}`, { shape, 'background-color': colour(outcome) }]),
    ),
    edge: { width: 1.5, 'curve-style': 'straight', 'target-arrow-shape': 'triangle', ...line('skipped') },
    '.rests': { 'line-style': 'dashed', ...line('conditional') },
    '.dep': { 'line-style': 'dotted' },
    '.faded': { 'background-opacity': 0.12, 'text-opacity': 0.3 },
    '.chosen': { 'underlay-color': colour('accent'), 'underlay-opacity': 0.25, 'underlay-padding': 8 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

/** The end of a long name says more than its namespaces do. */
function shorten(name: string): string {
  if ([...name].length <= LABEL_LENGTH) return name;
  const end = [...name].slice(-LABEL_LENGTH).join('');
  return `…${end.includes('.') ? end.slice(end.indexOf('.') + 1) : [...end].slice(1).join('')}`;
}

export function drawGraph(container: HTMLElement, { goals, links }: PageData, onPick: (id: string) => void): Graph {
  const ids = goals.map(({ id }) => id);
  const positions = arrange(ids, links, container.clientWidth / Math.max(1, container.clientHeight));
  const isCrowded = goals.length > CROWD;
  const style = (): Cytoscape.StylesheetJson => styleOf(container, isCrowded ? 48 : 22);
  const graph = cytoscape({
    container,
    elements: {
      nodes: goals.map(({ id, declaration, outcome }) => {
        return { data: { id, label: shorten(declaration) }, classes: outcome, position: positions.get(id) };
      }),
      edges: links.map(({ kind, from, to }, at) => ({
        data: { id: `_${at}`, source: from, target: to },
        classes: kind,
      })),
    },
    style: style(),
    layout: { name: 'preset', fit: false },
    autoungrabify: true,
    autounselectify: true,
    boxSelectionEnabled: false,
    textureOnViewport: isCrowded,
    maxZoom: 1.25,
  });
  graph.on('tap', 'node', ({ target }) => onPick(target.id()));
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => graph.style(style()));
  const fit = (): void => void graph.fit(undefined, PADDING);
  fit();

  let chosen = graph.collection();
  return {
    fit,
    highlight(matches) {
      const ids = new Set(matches.map(({ id }) => id));
      graph.batch(() => graph.nodes().forEach((node) => void node.toggleClass('faded', !ids.has(node.id()))));
    },
    choose(id, { reveal }) {
      chosen.removeClass('chosen');
      chosen = graph.getElementById(id).addClass('chosen');
      const [view, { x, y }] = [graph.extent(), chosen.position()];
      const isSeen = graph.zoom() > READABLE_ZOOM / 2 && view.x1 < x && x < view.x2 && view.y1 < y && y < view.y2;
      if (reveal && !isSeen) graph.zoom(READABLE_ZOOM).center(chosen);
    },
  };
}
