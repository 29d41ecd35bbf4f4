import Lean

/-! Terms and goals as JSON, whatever the file's notation and `pp` options. `term/read.ts` reads them. -/

open Lean Meta

namespace Unsorry

structure WriteState where
  /-- The constants met so far, by the names that they were given. -/
  constants : NameMap String := {}
  nodes : Nat := 0

/-- The context holds the variables in scope. A variable is written as its index there. -/
abbrev WriteM := ReaderT (Array Expr) (StateRefT WriteState MetaM)

/-- The kind of a constant, as the search tells them apart. -/
def kindOf (name : Name) : MetaM String := do
  let env ← getEnv
  let info ← getConstInfo name
  let result := info.type.getForallBody
  match info with
  | .inductInfo _ =>
    return if isClass env name then "class"
      else if isStructure env name then "structure" else if result.isProp then "predicate" else "inductive"
  | .ctorInfo _ => return "constructor"
  | .defnInfo _ => return if env.isProjectionFn name || (result.isSort && !result.isProp) then "other" else "def"
  | _ => return "other"

/-- The full name, with `_root_` where a namespace would capture it. -/
def nameOf (name : Name) : WriteM String := do
  if let some known := (← get).constants.find? name then return known
  let written := toString ((privateToUserName? name).getD (← unresolveNameGlobal name (fullNames := true)))
  modify fun state => { state with constants := state.constants.insert name written }
  return written

/-- A local's name, in `«»` if it is a keyword. -/
def localName (name : Name) : MetaM String := do
  let written := toString name.eraseMacroScopes
  return if ((Parser.getTokenTable (← getEnv)).find? written).isSome && written != "_" then s!"«{written}»" else written

def sortName (level : Level) : String := if level.isZero then "Prop" else if level.isNeverZero then "Type" else "Sort"

/-- The head of a type: a constant, a variable's index or a sort. -/
def typeHead (type : Expr) : WriteM Json := do
  match (← instantiateMVars type).cleanupAnnotations.headBeta.getAppFn with
  | .const name _ => return toJson (← nameOf name)
  | .sort level => return toJson (sortName level.normalize)
  | head => return toJson ((← read).findIdx? (· == head))

def bracketOf : BinderInfo → String
  | .default => "(" | .implicit => "{" | .strictImplicit => "⦃" | .instImplicit => "["

/-- The explicit arguments of a call, less the last ones that have their default values, and the call's type. -/
def explicitArguments (fn : Expr) (args : Array Expr) : MetaM (Array Expr × Expr) := do
  let mut type ← inferType fn
  let mut explicit := #[]
  let mut needed := 0
  for arg in args do
    let .forallE _ domain body info ← (if type.isForall then pure type else whnfD type) | break
    if info.isExplicit then
      explicit := explicit.push arg
      if domain.getOptParamDefault? != some arg then needed := explicit.size
    type := body.instantiate1 arg
  return (explicit.extract 0 needed, type)

def withVariables {α : Type} (xs : Array Expr) (work : WriteM α) : WriteM α := withReader (· ++ xs) work

def printed (e : Expr) : MetaM Json := do
  let format ← withOptions (fun _ => pp.fullNames.set {} true) (ppExpr e)
  return json% { text : $(format.pretty 100000) }

/-- What is too deep or too large is left out, but for a hash that keeps different goals apart. -/
partial def termJson (e : Expr) (depth := 0) : WriteM Json := do
  let e := e.cleanupAnnotations.headBeta
  let inner (part : Expr) := termJson part (depth + 1)
  let binder (head : String) (x : Expr) (parts : Array Json) : WriteM Json := do
    let decl ← x.fvarId!.getDecl
    return json% { binder : $head, name : $(← localName decl.userName),
      bracket : $(bracketOf decl.binderInfo), args : $(#[← inner decl.type] ++ parts) }
  modify fun state => { state with nodes := state.nodes + 1 }
  if depth > 120 || (← get).nodes > 6000 then return json% { text : $(s!"⋯{e.hash}") }
  match e with
  | .sort level => return json% { sort : $(sortName level.normalize), exact : $(level.normalize == .succ .zero) }
  | .lit (.natVal value) => return json% { number : $(toString value), type : "Nat" }
  | .lit _ => printed e
  | .forallE name domain body info =>
    let sort := json% { type : $(if ← isProp e then "Prop" else "Type") }
    if !body.hasLooseBVars && info.isExplicit && (name.hasMacroScopes || (← isProp domain)) then
      return sort.mergeObj <| json% { constant : "→", args : [$(← inner domain), $(← inner body)] }
    withLocalDecl name info domain fun x => do
      return sort.mergeObj (← binder "∀" x #[← withVariables #[x] (inner (body.instantiate1 x))])
  | .lam name domain body info =>
    withLocalDecl name info domain fun x => do binder "fun" x #[← withVariables #[x] (inner (body.instantiate1 x))]
  | .letE name type value body _ =>
    withLetDecl name type value fun x => do
      binder "let" x #[← withVariables #[x] (inner (body.instantiate1 x)), ← inner value]
  | .proj _ index value =>
    return json% { projection : $(index + 1), args : [$(← inner value)], type : $(← typeHead (← inferType e)) }
  | _ =>
    let fn := e.getAppFn
    if fn.isMVar then return json% { text : "_" }
    if e.isAppOfArity ``Char.ofNat 1 && e.appArg!.isRawNatLit then return ← printed e
    if let some app ← matchMatcherApp? e then
      if !app.remaining.isEmpty || app.alts.isEmpty then return ← printed e
      -- The patterns stand in the types of the matcher's alternatives, as the arguments of its motive.
      let type ← inferType (mkAppN fn app.params)
      let arms ← forallBoundedTelescope type (some (1 + app.discrs.size + app.alts.size)) fun slots _ =>
        (app.alts.zip (slots.extract (1 + app.discrs.size) slots.size)).mapM fun (alt, slot) => do
          forallTelescope (← inferType slot) fun xs motive => do
            let mut arm ← withVariables xs do
              return json% { constant : "|", args : $(← (motive.getAppArgs.push (alt.beta xs)).mapM inner) }
            for index in (List.range xs.size).reverse do
              arm ← withVariables (xs.extract 0 index) (binder "case" xs[index]! #[arm])
            return arm
      return json% { arms : $arms, args : $(← app.discrs.mapM inner), type : $(← typeHead (← inferType e)) }
    let (explicit, type) ← explicitArguments fn e.getAppArgs
    let type := type.cleanupAnnotations.headBeta
    let typed := json% { type : $(← typeHead type) }
    let ascribed (term : Json) : WriteM Json := do
      return typed.mergeObj <| json% { constant : ":", args : [$term, $(← inner type)] }
    if let some value := e.nat? then
      let number := typed.mergeObj <| json% { number : $(toString value) }
      return ← (if type.isApp then ascribed number else pure number)
    let args ← explicit.mapM fun arg => do
      if !arg.isFVar && (← isProof arg) then pure <| json% { text : "⋯" } else inner arg
    match fn with
    | .const name _ =>
      if [``Nat.cast, ``NatCast.natCast, ``Int.cast, ``IntCast.intCast, `Rat.cast].contains name && args.size == 1 then
        return ← ascribed <| json% { constant : "↑", args : $args }
      return typed.mergeObj <| json% { constant : $(← nameOf name), args : $args }
    | .fvar _ => return typed.mergeObj <| json% { index : $((← read).findIdx? (· == fn)), args : $args }
    | _ => return typed.mergeObj <| json% { constant : "@", args : $(#[← inner fn] ++ args) }

/-- The connective that a proposition unfolds to, as `s ⊆ t` does to `∀`, and `Even n` to `Exists`. -/
def connectiveOf (claim : Expr) : MetaM (Option String) := tryCatchRuntimeEx
  (withTheReader Core.Context ({ · with maxHeartbeats := 50000 }) <| withCurrHeartbeats do
    if claim.isForall || !(← isProp claim) then return none
    let unfolded ← whnfD claim
    return if unfolded.isForall then some "∀" else unfolded.getAppFn.constName?.map toString)
  fun _ => pure none

/-- The local context, and a target in it. A local is `hidden` where a tactic cannot name it. -/
def sequentJson (decls : Array LocalDecl) (target : Expr) : WriteM Json := withVariables (decls.map (·.toExpr)) do
  let write (e : Expr) : WriteM Json := do
    modify fun state => { state with nodes := 0 }
    termJson (← instantiateMVars e)
  let locals ← decls.mapM fun decl => do
    let name := decl.userName
    let hidden := name.hasMacroScopes || decls.any fun later => later.index > decl.index && later.userName == name
    return json% { name : $(← localName name), hidden : $hidden, type : $(← write decl.type),
      isInstance : $((← isClass? decl.type).isSome && (decl.binderInfo.isInstImplicit || name.hasMacroScopes)),
      value : $(← decl.value?.mapM write), unfoldsTo : $(← connectiveOf decl.type) }
  return json% { locals : $locals, target : $(← write target), unfoldsTo : $(← connectiveOf target) }

def visibleLocals : MetaM (Array LocalDecl) :=
  return (← getLCtx).foldl (fun all decl => if decl.isImplementationDetail then all else all.push decl) #[]

def originOf (name : Name) : MetaM (Option String) := do
  let env ← getEnv
  return (env.getModuleIdxFor? name).map fun index => toString env.header.moduleNames[index.toNat]!

/-- An answer, with the kind and module of each constant in it. The file's own have no module. -/
def withConstants (work : WriteM Json) : MetaM Json := do
  let (value, state) ← (work.run #[]).run {}
  let constants ← state.constants.toList.mapM fun (name, written) => do
    return (written, json% { kind : $(← kindOf name), origin : $(← originOf name), hash : $((hash name).toUInt32.toNat) })
  return json% { value : $value, constants : $(Json.mkObj constants) }

end Unsorry
