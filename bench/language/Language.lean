/-! A small expression language with its own notation, and routine facts about it. -/

inductive Ty | nat | pair (a b : Ty)

inductive Exp
  | lit (n : Nat)
  | plus (a b : Exp)
  | mk (a b : Exp)
  | fst (e : Exp)
  | snd (e : Exp)

infixl:65 " ⊞ " => Exp.plus
notation "⟪" a ", " b "⟫" => Exp.mk a b

inductive Value : Exp → Prop
  | lit : Value (.lit n)
  | pair : Value a → Value b → Value ⟪a, b⟫

inductive Step : Exp → Exp → Prop
  | add : Step (.lit m ⊞ .lit n) (.lit (m + n))
  | plusLeft : Step a a' → Step (a ⊞ b) (a' ⊞ b)
  | plusRight : Step b b' → Step (.lit m ⊞ b) (.lit m ⊞ b')
  | pairLeft : Step a a' → Step ⟪a, b⟫ ⟪a', b⟫
  | pairRight : Value a → Step b b' → Step ⟪a, b⟫ ⟪a, b'⟫
  | fst : Step e e' → Step (.fst e) (.fst e')
  | snd : Step e e' → Step (.snd e) (.snd e')
  | first : Value a → Value b → Step (.fst ⟪a, b⟫) a
  | second : Value a → Value b → Step (.snd ⟪a, b⟫) b

infix:50 " ⟶ " => Step

inductive Steps : Exp → Exp → Prop
  | refl : Steps e e
  | head : a ⟶ b → Steps b c → Steps a c

infix:50 " ⟶* " => Steps

inductive Typed : Exp → Ty → Prop
  | lit : Typed (.lit n) .nat
  | plus : Typed a .nat → Typed b .nat → Typed (a ⊞ b) .nat
  | pair : Typed a σ → Typed b τ → Typed ⟪a, b⟫ (.pair σ τ)
  | fst : Typed e (.pair σ τ) → Typed (.fst e) σ
  | snd : Typed e (.pair σ τ) → Typed (.snd e) τ

notation:40 "⊢ " e " ∶ " τ:41 => Typed e τ

def Exp.size : Exp → Nat
  | .lit _ => 1
  | a ⊞ b | ⟪a, b⟫ => a.size + b.size + 1
  | .fst e | .snd e => e.size + 1

theorem value_is_normal (v : Value e) : ¬e ⟶ e' := by
  sorry

theorem step_shrinks (s : e ⟶ e') : e'.size < e.size := by
  sorry

theorem steps_trans (s : a ⟶* b) (t : b ⟶* c) : a ⟶* c := by
  sorry

theorem steps_plus_left (s : a ⟶* a') : a ⊞ b ⟶* a' ⊞ b := by
  sorry

theorem canonical_nat (t : ⊢ e ∶ .nat) (v : Value e) : ∃ n, e = .lit n := by
  sorry

theorem types_are_unique (s : ⊢ e ∶ σ) (t : ⊢ e ∶ τ) : σ = τ := by
  sorry

theorem deterministic (s : e ⟶ a) (t : e ⟶ b) : a = b := by
  sorry

theorem preservation (t : ⊢ e ∶ τ) (s : e ⟶ e') : ⊢ e' ∶ τ := by
  sorry

theorem preservation_many (t : ⊢ e ∶ τ) (s : e ⟶* e') : ⊢ e' ∶ τ := by
  sorry

theorem progress (t : ⊢ e ∶ τ) : Value e ∨ ∃ e', e ⟶ e' := by
  sorry
