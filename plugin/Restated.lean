import Features

/-! Finds a theorem that already says what a goal says, perhaps of more general types. -/

open Lean Meta

namespace Unsorry

/-- The term, with `a ≥ b` as `b ≤ a`. It is only compared, so it need not be well typed. -/
def oriented (e : Expr) : Expr :=
  let e := e.consumeMData
  match e.app4? ``GE.ge <|> e.app4? ``GT.gt with
  | some (type, order, a, b) => mkApp4 (.const (symbolOf e) []) type order b a
  | none => e

/-- Whether two terms have the same functions in the same places, whatever their variables and types. -/
partial def alike (env : Environment) (a b : Expr) : Bool := Id.run do
  let (a, b) := (oriented a, oriented b)
  if symbolOf a != symbolOf b then return false
  let some info := a.getAppFn.constName?.bind env.find? | return true
  if a.nat?.isSome || info matches .thmInfo _ then return true
  let mut type := info.type
  for x in a.getAppArgs, y in b.getAppArgs do
    if !(type.isForall && !type.bindingInfo!.isExplicit) && !alike env x y then return false
    if type.isForall then type := type.bindingBody!
  return true

/-- Whether a statement's conclusion is like the target, and each of its hypotheses like one of these. -/
def fitsSequent (env : Environment) (assumed : Array Expr) (target : Expr) : Expr → Bool
  | .forallE _ domain body info => fitsSequent env assumed target body &&
    (info.isInstImplicit || body.hasLooseBVar 0 || assumed.any (alike env domain))
  | conclusion => alike env conclusion target

def keyOf (statement : Expr) : UInt64 :=
  let claim := oriented statement.getForallBody
  hash (symbolOf claim, if claim.isApp then symbolOf claim.appArg!.consumeMData else .anonymous)

/-- The imported theorems by `keyOf`. A process has one set of imports. -/
builtin_initialize importedTheorems : IO.Ref (Std.HashMap UInt64 (Array ConstantInfo)) ← IO.mkRef {}

/-- Goes module by module, in the order of the mapped files, which is much quicker than that of the environment's table.
Lean's own modules hold half of all constants, and no premise. -/
def indexImports (env : Environment) : Std.HashMap UInt64 (Array ConstantInfo) := Id.run do
  let mut all := {}
  for name in env.header.moduleNames, data in env.header.moduleData do
    if name.getRoot == `Lean then continue
    for info in data.constants do
      if info matches .thmInfo _ | .axiomInfo _ && !info.name.isInternal then
        all := all.alter (keyOf info.type) (some <| ·.getD #[] |>.push info)
  return all

def isProved : ConstantInfo → Bool
  | .thmInfo { value, .. } => !value.hasSorry
  | _ => true

/-- The shortest name of a theorem that closes the goal from its hypotheses alone. -/
def restated (goal : MVarId) : MetaM (Option Name) := goal.withContext do
  let env ← getEnv
  if (← importedTheorems.get).isEmpty then importedTheorems.set (indexImports env)
  let target ← instantiateMVars (← goal.getType)
  let assumed ← (← getLocalHyps).mapM fun local_ => do instantiateMVars (← inferType local_)
  let all := env.constants.foldStage2 (fun all _ info => all.push info) ((← importedTheorems.get).getD (keyOf target) #[])
  let fitting ← (all.filter (fitsSequent env assumed target ·.type)).filterM fun info =>
    pure (!isPrivateName info.name && isProved info) <&&> isPremise env.header.isModule info
  let names := (fitting.map (·.name)).qsort fun a b => (toString a).length < (toString b).length
  (names.extract 0 100).findM? fun name => withoutModifyingState <| tryCatchRuntimeEx
    (withReducibleAndInstances do
      for rest in ← goal.apply (← mkConstWithFreshMVarLevels name) do
        unless ← rest.isAssigned do rest.assumption
      return true)
    fun _ => pure false

end Unsorry
