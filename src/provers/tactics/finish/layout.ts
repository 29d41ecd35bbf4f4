import { hang, indent } from '../../../core/leanText/text.js';
import type { GoalState } from '../term/goal.js';
import { wordsOf } from '../term/term.js';

/** A tactic, and a proof for each goal that it leaves. */
export interface Tree {
  tactic: string;
  children: { goal: GoalState; tree: Tree }[];
}

export type Style = 'plain' | 'neat' | 'implicit';

export const leaf = (tactic: string): Tree => ({ tactic, children: [] });

const WIDTH = 90;
/** These take `<;>` after them without swallowing it. */
const SPLITTER = /^(?:(?:fun_)?(?:induction|cases)|split|constructor|refine|rcases|by_cases|and_intros)\b[^\n]*$/;

/** `rename_i` for the names that the script uses. */
function naming(renames: string[], script: string, all: boolean): string[] {
  const used = new Set(wordsOf(script));
  const names = renames.map((name) => (all || used.has(name) ? name : '_'));
  const first = names.findIndex((name) => name !== '_');
  return first < 0 ? [] : [`rename_i ${names.slice(first).join(' ')}`];
}

/**
 * A tree as a script. The `plain` style repeats what the search ran, so it always works. The `neat` one leaves out
 * unused names and uses `with` and `<;>`, so it must be checked. `implicit` is the same, for constructors with implicit fields.
 */
export function layOut({ tactic, children }: Tree, style: Style): string {
  const neat = style !== 'plain';
  const bodies = children.map(({ tree }) => layOut(tree, style));
  const scripts = children.map(({ goal }, at) => [...naming(goal.renames, bodies[at]!, !neat), bodies[at]].join('\n'));
  if (scripts.length <= 1) return [tactic, ...scripts].filter(Boolean).join('\n');
  const [first] = scripts as [string];
  const shared = scripts.every((script) => script === first) && !first.includes('\n') && first !== 'skip';
  if (neat && shared && SPLITTER.test(tactic)) return `${tactic} <;> ${first}`;
  if (neat && /^(?:induction|cases) [^\n]*$/.test(tactic) && children.every(({ goal }) => goal.tag)) {
    const arms = children.map(({ goal }, at) => {
      const head = `| ${style === 'implicit' && goal.renames.length > 0 ? '@' : ''}${[goal.tag!.split('.').at(-1), ...goal.renames].join(' ')} =>`;
      const body = bodies[at]!;
      return body.includes('\n') || head.length + body.length > WIDTH
        ? `${head}\n${indent(body, 2)}`
        : `${head} ${body}`;
    });
    return [`${tactic} with`, ...arms].join('\n');
  }
  return [tactic, ...scripts.map((script) => `· ${hang(script, 2)}`)].join('\n');
}

/** The script for a site, whose goal may have names to give too. */
export function scriptFor(goal: GoalState, tree: Tree, style: Style): string {
  return layOut({ tactic: '', children: [{ goal, tree }] }, style);
}

/** One fill for a hole that Lean runs on several goals. */
export function either(scripts: string[]): string {
  const [only = '', ...others] = new Set(scripts);
  if (others.length === 0) return only;
  const arms = [only, ...others].map((script) => (/\n|\|/.test(script) ? `| (${hang(script, 3)})` : `| ${script}`));
  return ['solve', ...arms].join('\n');
}
