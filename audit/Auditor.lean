import Wire

/-! Replays declarations in the kernel and finds the axioms that they reach. It elaborates nothing. -/

open Lean Meta Wire

namespace Audit.Auditor

/-- Each axiom that a constant reaches, with the constant that uses it directly. -/
abbrev Uses := List (Name × Name)

structure State where
  env : Environment
  uses : PersistentHashMap Name Uses := {}

structure Context where
  /-- The axioms that go unreported. -/
  allowed : List Name
  /-- Kept for the life of the process, so that a library is walked once. -/
  imported : IO.Ref (Std.HashMap Name Uses)

def termsOf (env : Environment) : ConstantInfo → List Expr
  | .inductInfo block => (members env block).flatMap fun (type, constructors) => type.type :: constructors.map (·.type)
  | info => info.type :: (info.value? (allowOpaque := true)).toList

/-- With a block of inductive types taken as one constant, safe constants form no cycle. -/
partial def usesOf (context : Context) (name : Name) : StateRefT State IO Uses := do
  if let some uses := (← context.imported.get)[name]? <|> (← getThe State).uses.find? name then return uses
  let env := (← getThe State).env
  let some info := env.toKernelEnv.find? name | throw (.userError s!"unknown constant {name}")
  let block := blockOf env info
  if block != name then return ← usesOf context block
  let remember (uses : Uses) : StateRefT State IO Unit :=
    if (env.getModuleIdxFor? name).isSome then context.imported.modify (·.insert name uses)
    else modify fun state => { state with uses := state.uses.insert name uses }
  if context.allowed.contains name then return []
  let mut uses : Uses := if info matches .axiomInfo _ then [(name, name)] else []
  remember uses
  for term in termsOf env info do
    for used in term.getUsedConstants do
      let more ← if used == ``sorryAx then pure [(used, name)] else usesOf context used
      uses := if uses.isEmpty then more else more.foldl (·.insert ·) uses
  remember uses
  return uses

/-- Modules may each prove the same generated theorem unseen by one another. The imported proof then stands. -/
def isImported (env : Environment) : Declaration → Bool
  | .thmDecl t => (env.getModuleIdxFor? t.name).isSome && (env.find? t.name).any fun known =>
      known matches .thmInfo _ && known.type == t.type && known.levelParams == t.levelParams
  | _ => false

def replay (context : Context) (json : Json) : StateRefT State IO Unit := do
  let declaration ← toDeclaration json
  let env := (← getThe State).env
  unless isImported env declaration do
    let (_, env) ← runMeta env (addDecl declaration)
    modify ({ · with env })
  let name := toName (← get json "name")
  let uses ← usesOf context name
  if json.getObjValD "erroneous" == true then
    modify fun state => { state with uses := state.uses.insert name ((``sorryAx, name) :: uses.filter (·.1 != name)) }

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

def main (marker : String) (allowed : List String) : IO Unit := do
  let context : Context := { allowed := allowed.map toName, imported := ← IO.mkRef {} }
  let states ← IO.mkRef ({} : Std.HashMap Nat State)
  serve marker states fun action request => do
    let save (state : State) : IO Unit := do states.modify (·.insert (← get request "into") state)
    if action == "import" then
      let imports := (← get request "modules" : Array String).map fun name => { module := toName name : Import }
      save { env := ← importModules imports {} (leakEnv := true) }
      return .mkObj []
    let state ← stateOf states request
    if action == "replay" then
      try
        let (_, state) ← ((← get request "constants" : Array Json).forM (replay context)).run state
        save state
        return .mkObj []
      catch error => return .mkObj [("refusal", toString error)]
    let name := toName (← get request "name")
    if action == "axioms" then
      let uses ← (usesOf context name).run' state
      return toJson <| uses.map fun (used, user) =>
        Json.mkObj [("axiom", ofName used), ("user", ofName user), ("module", moduleOf state.env user)]
    let erase (e : Expr) := withTransparency .all (eraseProofs e).run
    return (← runMeta state.env do ofConstant (← getConstInfo name) false erase).1

end Audit.Auditor
