import { hang } from '../../../core/leanText/text.js';
import { ruleOf } from '../deduce/rules.js';
import type { Term } from '../term/term.js';

const MAX_TERM = 90;

interface Derivation {
  tactic: string;
  children: Derivation[];
}

/** The steps come depth first, each with its number of children. */
function treeOf(steps: [string, number][]): Derivation {
  const [tactic, count] = steps.shift() ?? ['skip', 0];
  const children: Derivation[] = [];
  // Unification may have closed a goal that a step left.
  while (children.length < count && steps.length > 0) children.push(treeOf(steps));
  return { tactic: tactic.replace('with_reducible ', '').replace(/^ring1$/, 'ring'), children };
}

const enclosed = (term: string): string => (/^[^\s]+$|^⟨.*⟩$/.test(term) ? term : `(${term})`);

/** The proof as a term, if it is made of applications alone. */
function termOf({ tactic, children }: Derivation, statements: Map<string, Term>): string | undefined {
  if (tactic === 'rfl') return 'rfl';
  const parts = children.map((child) => termOf(child, statements));
  if (!parts.every((part) => part !== undefined)) return undefined;
  if (tactic.startsWith('intro ')) return `fun ${tactic.slice('intro '.length)} => ${parts[0]}`;
  if (tactic === 'constructor') return parts.length > 1 ? `⟨${parts.join(', ')}⟩` : undefined;
  const [, name, projection = ''] = /^apply \(?(\S+?)(?: \.\.\))?(\.(?:mpr?|symm|1|2))?$/.exec(tactic) ?? [];
  if (!name) return children.length === 0 && !/[\n;]/.test(tactic) ? `by ${tactic}` : undefined;
  const statement = statements.get(name);
  const binders = statement ? ruleOf(name, statement, 0).binders.filter(({ explicit }) => explicit) : [];
  const given = parts.map(enclosed);
  const call = [name, ...binders.map(({ role }) => (role === 'proof' ? (given.shift() ?? '_') : '_'))].join(' ');
  return [projection ? enclosed(call) + projection : call, ...given].join(' ');
}

function scriptOf(node: Derivation, statements?: Map<string, Term>): string {
  const term = statements && node.tactic.startsWith('apply ') ? termOf(node, statements) : undefined;
  if (term && term.length <= MAX_TERM) return `exact ${term}`;
  const scripts = node.children.map((child) => scriptOf(child, statements));
  const lines = [node.tactic, ...(scripts.length > 1 ? scripts.map((script) => `· ${hang(script, 2)}`) : scripts)];
  return lines.join('\n').replace(/^(rw \[.*)\]\nrw \[/, '$1, ');
}

/** A proof that the plugin's search found, in several styles, neatest first. The last is just what the search ran. */
export function scriptsFor(steps: [string, number][], statements: Map<string, Term>): string[] {
  const tree = treeOf([...steps]);
  return [...new Set([scriptOf(tree, statements), scriptOf(tree), steps.map(([tactic]) => tactic).join('\n')])];
}
