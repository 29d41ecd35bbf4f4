import Lists.Sum

theorem total_range (n : Nat) : 2 * total (List.range (n + 1)) = n * (n + 1) := by
  sorry

def lastIndex (xs : List Nat) (h : xs ≠ []) : Fin xs.length :=
  ⟨xs.length - 1, sorry⟩
