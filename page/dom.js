/* global document */

export const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes. The page makes elements in no other way, so no text is ever markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const dot = (tone) => element('b', { className: `dot ${tone}` });
export const muted = (tag, ...children) => element(tag, { className: 'muted' }, ...children);

export const number = (count) => count.toLocaleString('en');
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** A record from another agent may hold a time that is none. */
export const when = (time) => (Number.isNaN(new Date(time).getTime()) ? String(time) : TIME.format(new Date(time)));

export const hashOf = (goal) => `#${encodeURIComponent(goal.id)}`;
export const placeOf = ({ file, line }) => (line ? `${file}:${line}` : file);
export const stateOf = ({ outcome, standing, written }) =>
  [outcome, standing, written && 'written'].filter(Boolean).join(', ');

export const RUN_WORDS = { proved: 'proved', decomposed: 'split', failed: 'not proved' };
