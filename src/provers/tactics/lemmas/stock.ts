import type { LeanEnvironment } from '../environment/index.js';
import { messagesOf } from '../search/session.js';
import type { HelperLemma } from '../search/memory.js';
import { helperText } from '../search/site.js';
import { namesIn, type Term } from '../term/term.js';
import { nameFor } from './prove.js';

const SECONDS = 1;
const ANY = '{α : Type _} [BEq α] [LawfulBEq α]';

/** Lemmas that proofs about lists often need and the library lacks. One is added where all of its functions meet. */
const STOCK: ({ about: string; needs: string[] } & Pick<HelperLemma, 'statement' | 'script'>)[] = [
  {
    about: 'count_filter',
    needs: ['List.count', 'List.filter'],
    statement: `${ANY} (z : α) (p : α → Bool) (xs : List α) : List.count z (xs.filter p) = if p z then List.count z xs else 0`,
    script: 'induction xs <;> grind',
  },
  {
    about: 'count_drop',
    needs: ['List.count', 'List.take', 'List.drop'],
    statement: `${ANY} (z : α) (n : Nat) (xs : List α) : List.count z (xs.drop n) + List.count z (xs.take n) = List.count z xs`,
    script: 'rw [Nat.add_comm, ← List.count_append, List.take_append_drop]',
  },
];

/** Adds the stock lemmas that these terms call for, once Lean has checked them. */
export async function takeStock(environment: LeanEnvironment, terms: Term[]): Promise<void> {
  const { session } = environment;
  const names = new Set(terms.flatMap(namesIn).map((name) => name.replace(/^List\.(?:is)?Perm$/, 'List.count')));
  for (const { about, needs, statement, script } of STOCK) {
    if (!needs.every((name) => names.has(name)) || session.progress.facts.some((fact) => fact.statement === statement))
      continue;
    const fact = { name: nameFor(environment, about), statement, script };
    const result = await session.check(`${helperText(fact)}\n`, SECONDS);
    if (result.kind === 'done' && messagesOf(result.diagnostics, 'error').length === 0)
      session.progress.facts.push(fact);
  }
}
