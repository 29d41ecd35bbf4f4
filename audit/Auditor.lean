import Stubs

/-! Replays declarations in the kernel and finds the axioms that they reach. It elaborates nothing. -/

open Lean Meta Wire Stubs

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

def copyName (name : Name) : Name :=
  name.replacePrefix .anonymous `_opaque

partial def renameIn (rename : Name → Name) (e : Expr) : Expr :=
  e.replace fun
    | .const name levels => some (.const (rename name) levels)
    | .proj name index a => some (.proj (rename name) index (renameIn rename a))
    | _ => none

/-- Has the kernel check a copy of a constant, and of all between it and the stubs, in which the stubs are axioms. The
kernel cannot forget the value of an imported constant, so the copies have names of their own. `copies` has the
constants that need one, and have it. -/
partial def copyOpaque (context : Context) (stubs : List Name) (copies : IO.Ref NameSet) (name : Name) :
    StateRefT State IO Unit := do
  if (← copies.get).contains name then return
  unless (← usesOf context name).any (stubs.contains ·.2) do return
  copies.modify (·.insert name)
  let env := (← getThe State).env
  let some info := env.toKernelEnv.find? name | return
  let block := blockOf env info
  if block != name then return ← copyOpaque context stubs copies block
  if let .inductInfo i := info then
    for (type, constructors) in members env i do
      copies.modify fun names => (type :: constructors).foldl (·.insert ·.name) names
  for term in if stubs.contains name then [info.type] else termsOf env info do
    for used in term.getUsedConstants do copyOpaque context stubs copies used
  let copied ← copies.get
  let term := renameIn fun used => if copied.contains used then copyName used else used
  let head : ConstantVal := { name := copyName name, levelParams := info.levelParams, type := term info.type }
  let declaration : Declaration := match stubs.contains name, info with
    | false, .thmInfo t => .thmDecl { toConstantVal := head, value := term t.value }
    | false, .defnInfo d => .defnDecl { d with toConstantVal := head, value := term d.value, all := [head.name] }
    | false, .opaqueInfo o => .opaqueDecl { toConstantVal := head, value := term o.value, isUnsafe := false }
    | false, .inductInfo i =>
      let types := (members env i).map fun (type, constructors) => {
        name := copyName type.name, type := term type.type
        ctors := constructors.map fun c => { name := copyName c.name, type := term c.type } }
      .inductDecl i.levelParams i.numParams types false
    | _, _ => .axiomDecl { toConstantVal := head, isUnsafe := false }
  let (_, env) ← runMeta (← getThe State).env (addDecl declaration)
  modify ({ · with env })

/-- The stubs that a constant reaches, if the kernel accepts it only by way of their values. Otherwise none. -/
def unfoldedStubs (context : Context) (state : State) (name : Name) : IO (List Name) := do
  let holders := ((← (usesOf context name).run' state).map (·.2)).eraseDups
  let (stubs, _) ← runMeta state.env (holders.filterM isStub)
  let copies ← IO.mkRef {}
  let check : IO Unit := (copyOpaque context stubs copies name).run' state
  return if (← check.toBaseIO).toBool then [] else (stubs.map ownerName).eraseDups

def main (marker : String) (allowed : List String) : IO Unit := do
  let context : Context := { allowed := allowed.map toName, imported := ← IO.mkRef {} }
  let states ← IO.mkRef ({} : Std.HashMap Nat State)
  serve marker states fun action request => do
    let save (state : State) : IO Unit := do states.modify (·.insert (← get request "into") state)
    if action == "import" then
      let imports := (← Elab.parseImports (← get request "text")).1.map fun one => { module := one.module : Import }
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
    if action == "unfolded" then return toJson ((← unfoldedStubs context state name).map toString)
    return (← runMeta state.env do ofConstant (← getConstInfo name) false withoutProofs).1

end Audit.Auditor
