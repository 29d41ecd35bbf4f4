import Lists.Sum

def countDown : Nat → List Nat
  | 0 => []
  | n + 1 => (n + 1) :: countDown n

theorem total_countDown (n : Nat) : 2 * total (countDown n) = n * (n + 1) := by
  sorry

def lastIndex (xs : List Nat) (h : xs ≠ []) : Fin xs.length :=
  ⟨xs.length - 1, sorry⟩
