import type { Fact } from '../search/memory.js';

const ANY = '{α : Type _} [BEq α] [LawfulBEq α]';

/** Lemmas that proofs about lists often need and the library lacks. One is added where all of its functions meet. */
export const STOCK: ({ about: string; needs: string[] } & Pick<Fact, 'statement' | 'script'>)[] = [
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
