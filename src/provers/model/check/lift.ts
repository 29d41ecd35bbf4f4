import type { Hole } from '../../../core/goal/declaration.js';
import type { Lemma } from '../../../core/goal/proof.js';
import { readGoals, statementOf } from '../../tactics/term/goal.js';

/** A lemma for each goal of a hole, over that goal's whole context, and the script that closes the hole with them. */
export function lift(hole: Hole, nextName: () => string): { lemmas: Lemma[]; fill: string } {
  const lifted = hole.goals.flatMap(readGoals).map(({ locals, target, renames }) => {
    const name = nextName();
    const given = locals.filter(({ role }) => role !== 'type' && role !== 'instance');
    const use = ['exact', name, ...given.map((local) => (local.value ? `${local.name} rfl` : local.name))].join(' ');
    const script = renames.length > 0 ? `rename_i ${renames.join(' ')}; ${use}` : use;
    return { lemma: { name, statement: statementOf(locals, target) }, script };
  });
  const scripts = lifted.map(({ script }) => script);
  return {
    lemmas: lifted.map(({ lemma }) => lemma),
    fill: scripts.length === 1 ? scripts[0]! : `first${scripts.map((script) => ` | (${script})`).join('')}`,
  };
}
