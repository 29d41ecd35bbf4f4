import Lean

/-! What premise selection knows of a theorem or a goal: hashes of its symbols, shapes and premises. -/

open Lean Meta

namespace Unsorry

def hashOf (name : Name) : UInt32 := (hash name).toUInt32

structure Features where
  symbols : Std.HashSet UInt32 := {}
  /-- Each function with the head of each of its arguments, and the classes that are assumed. -/
  shapes : Std.HashSet UInt32 := {}
  /-- The types that it names, and each operation with the named type that it is taken at. -/
  types : Std.HashSet UInt32 := {}
  seen : Std.HashSet Expr := {}

def addShape (outer inner : Name) : StateM Features Unit :=
  modify fun found => { found with shapes := found.shapes.insert (mixHash (hash outer) (hash inner)).toUInt32 }

/-- The head of a term, in which `a ≥ b` is `b ≤ a`, and a small numeral is itself. -/
def symbolOf (e : Expr) : Name :=
  match e.nat?, e.getAppFn with
  | some value, _ => .num `numeral (min value 3)
  | _, .const ``GE.ge _ => ``LE.le
  | _, .const ``GT.gt _ => ``LT.lt
  | _, .const name _ => name
  | _, .lam .. => `fun
  | _, .forallE .. => `forall
  | _, _ => .anonymous

/-- Instances and proofs are left out, since they say nothing of the subject. -/
partial def collect (env : Environment) (e : Expr) : StateM Features Unit := do
  if (← get).seen.contains e || e.approxDepth > 200 then return
  modify fun found => { found with seen := found.seen.insert e }
  match e with
  | .forallE _ domain body info =>
    if info.isInstImplicit then addShape `class (symbolOf domain) else collect env domain
    collect env body
  | .lam _ _ body _ | .mdata _ body | .proj _ _ body => collect env body
  | .letE _ _ value body _ => collect env value; collect env body
  | .app .. | .const .. =>
    let head := symbolOf e
    let mut type := Expr.bvar 0
    if let .const name _ := e.getAppFn then
      let some info := env.find? name | return
      if info matches .thmInfo _ then return
      modify fun found => { found with symbols := found.symbols.insert (hashOf head) }
      if head.isNum then return
      type := info.type
      let addType (type : Name) : StateM Features Unit := modify fun found => { found with types := found.types.insert (hashOf type) }
      if type.getForallBody.isSort && !type.getForallBody.isProp then addType name
      if type.isForall && type.bindingDomain!.isSort && e.isApp then
        if let .const carrier _ := (e.getArg! 0).getAppFn then addType (.num head (hashOf carrier).toNat)
    let mut place := 0
    for arg in e.getAppArgs do
      let info := if type.isForall then type.bindingInfo! else .default
      if info.isExplicit then
        addShape (.num head place) (symbolOf arg.consumeMData)
        place := place + 1
      unless info.isInstImplicit do collect env arg
      if type.isForall then type := type.bindingBody!
  | _ => return

def hashesJson (hashes : Std.HashSet UInt32) : Json := toJson (hashes.toArray.map (·.toNat))

/-- The symbols of a statement's conclusion, those of its hypotheses, and the shapes and types of both. -/
def featuresOf (env : Environment) (statement : Expr) : Array Json :=
  let conclusion := statement.getForallBody.consumeMData
  let (_, first) := (do addShape `conclusion (symbolOf conclusion); collect env conclusion).run {}
  let (_, rest) := (collect env statement).run { first with symbols := {} }
  #[hashesJson first.symbols, hashesJson rest.symbols, hashesJson rest.shapes, hashesJson rest.types]

/-- Whether a person stated this fact: a theorem, a law of a structure or a rule of a predicate. -/
def isPremise (hidesProofs : Bool) (info : ConstantInfo) : MetaM Bool := do
  let env ← getEnv
  let name := (privateToUserName? info.name).getD info.name
  if name.isInternalDetail || (`Lean).isPrefixOf name || (`Mathlib).isPrefixOf name then return false
  if name.components.contains `Internal || Linter.isDeprecated env info.name then return false
  let stated ← match info with
    | .thmInfo _ => pure true
    | .ctorInfo _ => isProp info.type
    -- A file that starts with `module` sees an imported theorem as an axiom. The gate would refuse a true one.
    | .axiomInfo _ => pure hidesProofs <&&> isProp info.type
    | _ => pure (env.isProjectionFn info.name) <&&> isProp info.type
  return stated && !(← isInstance info.name) && (← findDeclarationRanges? info.name).isSome

/-- The theorems that a proof uses. A lemma that Lean derived, such as `f.eq_1`, stands for what it came from. -/
def premisesOf (env : Environment) (proof : Expr) : Std.HashSet UInt32 :=
  proof.foldConsts {} fun name found =>
    match env.find? name with
    | some (.thmInfo _) | some (.axiomInfo _) | some (.ctorInfo _) =>
      found.insert (hashOf (if name.isInternalDetail && !isPrivateName name then name.getPrefix else name))
    | _ => found

/-- A row for each premise among some constants, in the order of their source. -/
def indexRows (hidesProofs : Bool) (constants : Array ConstantInfo) : MetaM Json := do
  let env ← getEnv
  let rows ← (← constants.filterM (isPremise hidesProofs)).mapM fun info => do
    let used := match info with
      | .thmInfo { value, .. } => premisesOf env value
      | _ => {}
    let line := ((← findDeclarationRanges? info.name).map (·.range.pos.line)).getD 0
    let name := toJson (toString ((privateToUserName? info.name).getD info.name))
    let facts := #[name, toJson (hashOf info.name).toNat, toJson (used.contains (hashOf ``sorryAx))]
    return (line, Json.arr (facts ++ featuresOf env info.type ++ #[hashesJson used]))
  return toJson ((rows.qsort (·.1 < ·.1)).map (·.2))

end Unsorry
