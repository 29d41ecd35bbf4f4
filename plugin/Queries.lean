import Terms

/-! Definitions, constructors and theorems as data. -/

open Lean Meta

namespace Unsorry

/-- The constant that a full name stands for here, a private one included. -/
def resolve (written : String) : MetaM (Option Name) := do
  let name := written.toName.replacePrefix `_root_ .anonymous
  let env ← getEnv
  return [mkPrivateName env name, name].find? env.contains

def localsOf (xs : Array Expr) : MetaM (Array LocalDecl) := xs.mapM (·.fvarId!.getDecl)

/-- A definition's defining equation, over its parameters, and the type of its result. -/
def definitionJson (name : Name) : WriteM Json := do
  let some equation ← getUnfoldEqnFor? name (nonRec := true) | return .null
  let recursive := (← isRecursiveDefinition name) || (← getConstInfo name).all.length > 1
  forallTelescope (← getConstInfo equation).type fun xs claim => do
    let some (type, _, _) := claim.eq? | return .null
    return json% { equation : $(← sequentJson (← localsOf xs) claim), recursive : $recursive,
      result : $(← withVariables xs (termJson type)), reducible : $(← isReducible name) }

/-- An inductive type's constructors, each with its type. -/
def constructorsJson (name : Name) : WriteM Json := do
  let .inductInfo type ← getConstInfo name | return .null
  return toJson (← type.ctors.mapM fun ctor => do
    return json% { name : $(← nameOf ctor), parameters : $(type.numParams), type : $(← termJson (← getConstInfo ctor).type) })

def parametersOf (call : Expr) : MetaM (Array ParamInfo) :=
  if call.getAppFn.isConst then (·.paramInfo) <$> getFunInfo call.getAppFn else pure #[]

/-- The types that a goal speaks of, and those of their parts. -/
partial def carriersIn (e : Expr) : StateRefT (Array Expr) MetaM Unit := do
  if (← get).size ≥ 12 || e.approxDepth > 60 then return
  if !e.hasLooseBVars && !e.isSort && !(← get).contains e then
    if let .sort level ← whnfR (← inferType e) then
      if (← isClass? e).isSome then return
      unless (← instantiateLevelMVars level).isZero do modify (·.push e)
  match e with
  | .forallE _ domain body _ | .lam _ domain body _ => carriersIn domain; carriersIn body
  | .mdata _ inner => carriersIn inner
  | .app .. =>
    let infos ← parametersOf e
    for arg in e.getAppArgs, index in [:e.getAppNumArgs] do
      unless infos[index]?.any (·.isInstImplicit) do carriersIn arg
  | _ => return

/-- Whether each type variable of a theorem could be one of the carriers, by the classes that it must belong to. -/
def hasInstances (carriers : Array Expr) (statement : Expr) : StateRefT (Std.HashMap (Name × Expr) Bool) MetaM Bool := do
  let holds (cls : Name) (carrier : Expr) : StateRefT (Std.HashMap (Name × Expr) Bool) MetaM Bool := do
    if let some known := (← get)[(cls, carrier)]? then return known
    let found ← try pure (← synthInstance? (← mkAppOptM' (← mkConstWithFreshMVarLevels cls) (padded cls carrier (← getEnv)))).isSome
      catch _ => pure false
    modify (·.insert (cls, carrier) found)
    return found
  forallTelescope statement fun xs _ => do
    let assumed ← (← localsOf xs).filterMapM fun decl => do
      let args := decl.type.getAppArgs
      if !decl.binderInfo.isInstImplicit || !args[0]?.any xs.contains then return none
      let .const cls _ := decl.type.getAppFn | return none
      let infos := (← getFunInfo decl.type.getAppFn).paramInfo
      let unary := (infos.extract 1 infos.size).all (·.isInstImplicit) && (← inferType args[0]!).isSort
      return if unary && cls != ``DecidableEq then some (args[0]!, cls) else none
    assumed.allM fun (x, _) => carriers.anyM fun carrier =>
      assumed.allM fun (y, cls) => if x == y then holds cls carrier else pure true
where
  /-- The class's arguments: the carrier, and then instances to be found. -/
  padded (cls : Name) (carrier : Expr) (env : Environment) : Array (Option Expr) :=
    (Array.range ((env.find? cls).map (·.type.getForallArity) |>.getD 1)).map fun index => if index == 0 then carrier else none

/-- The shortest name that means a theorem here. -/
def shortName (name : Name) : MetaM String := return toString (← unresolveNameGlobalAvoidingLocals name)

/-- For each theorem that is in scope and whose classes the goal's types have: the name to write for it. -/
def applicableJson (goal : MVarId) (names : Array String) : MetaM Json := goal.withContext do
  forallTelescope (← instantiateMVars (← goal.getType)) fun _ target => do
    let types ← (← visibleLocals).reverse.mapM fun decl => instantiateMVars decl.type
    let (_, carriers) ← ((#[target] ++ types).forM carriersIn).run #[]
    let written ← StateRefT'.run' (s := {}) <| names.mapM fun written => do
      let some name ← resolve written | return none
      if ← hasInstances carriers (← getConstInfo name).type then some <$> shortName name else pure none
    return toJson written

/-- The lines of a declaration's source, and its module if it is imported. -/
def sourceJson (name : Name) : MetaM Json := do
  let some { range, .. } ← findDeclarationRanges? name | return .null
  return json% { origin : $(← originOf name), first : $(range.pos.line), last : $(range.endPos.line) }

end Unsorry
