import Wire

/-! A stub is a definition whose data, and not only a proof in it, is still `sorry`. -/

open Lean Meta Wire

namespace Stubs

partial def eraseProofs (e : Expr) : MonadCacheT ExprStructEq Expr MetaM Expr := checkCache (ExprStructEq.mk e) fun _ => do
  if ← isProof e then return mkConst ``lcProof
  let under (body x : Expr) := return (← eraseProofs (body.instantiate1 x)).abstract #[x]
  match e with
  | .app f a => return .app (← eraseProofs f) (← eraseProofs a)
  | .lam n type body i => return .lam n (← eraseProofs type) (← withLocalDecl n i type (under body)) i
  | .forallE n type body i => return .forallE n (← eraseProofs type) (← withLocalDecl n i type (under body)) i
  | .letE n type value body _ =>
    return .letE n (← eraseProofs type) (← eraseProofs value) (← withLetDecl n type value (under body)) false
  | .proj n index a => return .proj n index (← eraseProofs a)
  | _ => return e

def withoutProofs (e : Expr) : MetaM Expr :=
  withTransparency .all (eraseProofs e).run

def isStub (name : Name) : MetaM Bool := do
  let some info := (← getEnv).toKernelEnv.find? name | return false
  match info.value? (allowOpaque := true) with
  | some value => if value.hasSorry then return (← withoutProofs value).hasSorry else return false
  -- Another `module` sees a definition whose body is hidden as an axiom, and can tell only that it uses `sorry`.
  | none =>
    unless info matches .axiomInfo _ && name != ``sorryAx do return false
    return (← collectAxioms name).contains ``sorryAx

/-- The name that the author wrote: `f` for the `f._unary` that Lean compiles it to. -/
partial def ownerName (name : Name) : Name :=
  let name := userName name
  if name.isInternalDetail && !name.getPrefix.isAnonymous then ownerName name.getPrefix else name

/-- The stubs that a constant's meaning depends on. `imported` keeps the answers that hold for the life of the process. -/
partial def reached (imported own : IO.Ref (Std.HashMap Name (List Name))) (name : Name) : MetaM (List Name) := do
  let env ← getEnv
  let known := if (env.getModuleIdxFor? name).isSome then imported else own
  if let some stubs := (← known.get)[name]? then return stubs
  let some info := env.toKernelEnv.find? name | return []
  if blockOf env info != name then return ← reached imported own (blockOf env info)
  known.modify (·.insert name [])
  let isProof ← if info matches .thmInfo _ then pure true else isProp info.type
  let isOwn ← if isProof then pure false else isStub name
  let mut stubs := if isOwn then [ownerName name] else []
  for term in if isProof || isOwn then [info.type] else termsOf env info do
    for used in term.getUsedConstants do
      stubs := (← reached imported own used).foldl (·.insert ·) stubs
  known.modify (·.insert name stubs)
  return stubs

/-- The stubs that a declaration is about. -/
def inClaim (imported : IO.Ref (Std.HashMap Name (List Name))) (name : Name) : MetaM (List Name) := do
  let own ← IO.mkRef {}
  return (← reached imported own name).reverse

end Stubs
