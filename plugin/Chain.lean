import Queries

/-!
A best-first search that applies and rewrites with given theorems. It is here because a step takes a millisecond, and a
check from outside takes fifty. The caller chooses the theorems, the other tactics and what each costs.
-/

open Lean Meta Elab Tactic

namespace Unsorry

/-- The rigid top of a term, which rules out most rules without unification. -/
inductive Shape where
  | any
  | node (head : Name) (args : Array (Nat × Shape))
  deriving Inhabited

/-- `a ≥ b` is `b ≤ a`, and `a ≠ b` is `¬a = b`. -/
def normaliseRelation (e : Expr) : Expr :=
  match e.consumeMData.headBeta with
  | mkApp4 (.const ``GE.ge levels) type inst a b => mkApp4 (.const ``LE.le levels) type inst b a
  | mkApp4 (.const ``GT.gt levels) type inst a b => mkApp4 (.const ``LT.lt levels) type inst b a
  | mkApp3 (.const ``Ne levels) type a b => mkNot (mkApp3 (.const ``Eq levels) type a b)
  | other => other

def headOf (e : Expr) : Option Name :=
  match e.nat?, e.getAppFn with
  | some value, _ => some (.num `numeral value)
  | _, .const name _ => some name
  | _, .fvar id => some id.name
  | _, _ => none

def shapeOf (variables : Array Expr) (e : Expr) : Nat → MetaM Shape
  | 0 => pure .any
  | depth + 1 => do
    let e := normaliseRelation e
    let some head := headOf e | return .any
    if variables.contains e.getAppFn then return .any
    if e.nat?.isSome then return .node head #[]
    let infos := (← getFunInfoNArgs e.getAppFn e.getAppNumArgs).paramInfo
    let places := (Array.range infos.size).filter fun index => !infos[index]!.isInstImplicit && !infos[index]!.isProp
    return .node head (← places.mapM fun index => return (index, ← shapeOf variables (e.getArg! index) depth))

partial def Shape.fits : Shape → Expr → Bool
  | .any, _ => true
  | .node head args, e =>
    let e := normaliseRelation e
    e.getAppFn.isMVar || (headOf e == some head && args.all fun (index, arg) => index < e.getAppNumArgs && arg.fits (e.getArg! index))

partial def Shape.size : Shape → Nat
  | .any => 0
  | .node _ args => args.foldl (fun sum (_, arg) => sum + arg.size) 1

/-- A tactic to try, at most `depth` steps from the start. -/
structure Move where
  tactic : String
  cost : Nat
  depth : Nat
  /-- It must close its goal. -/
  closes : Bool
  heartbeats : Nat
  deriving FromJson, Inhabited

structure Rule where
  move : Move
  shape : Shape
  rewrites : Bool := false
  /-- It rewrites one proposition to another, and so may help in a hypothesis too. -/
  isIff : Bool := false

/-- What the parts of the search cost. -/
structure Costs where
  hypothesis : Nat
  rewrite : Nat
  /-- Using an equivalence or an equation from right to left, or on a hypothesis. -/
  backwards : Nat
  /-- A rule whose pattern has few symbols. -/
  vague : Nat
  /-- A rule that fits only if definitions or instances are unfolded. It is tried if it costs at most `unfoldUpTo`. -/
  unfolding : Nat
  unfoldUpTo : Nat
  constructor : Nat
  goal : Nat
  /-- A goal with a metavariable. -/
  unknown : Nat
  /-- Nothing that costs this much is tried. -/
  limit : Nat
  deriving FromJson

/-- The ways to use a theorem or a hypothesis that has this name and statement. -/
partial def rulesOf (costs : Costs) (name : String) (statement : Expr) (cost : Nat) : MetaM (Array Rule) :=
  forallTelescope statement fun xs conclusion => do
    let explicit ← xs.anyM fun x => return !(← x.fvarId!.getBinderInfo).isImplicit && !(← x.fvarId!.getBinderInfo).isInstImplicit
    let applied := if explicit then s!"({name} ..)" else name
    let rule (tactic : String) (pattern : Expr) (extra : Nat) (rewrites := false) : MetaM (Array Rule) := do
      let shape ← shapeOf xs pattern 4
      if rewrites && shape.size == 0 then return #[]
      let cost := cost + extra + costs.vague / (shape.size.max 1)
      return #[{ move := { tactic, cost, depth := 12, closes := false, heartbeats := 600 }, shape, rewrites, isIff := conclusion.isAppOf ``Iff }]
    let conclusion := conclusion.cleanupAnnotations
    let mut rules ← rule s!"apply {name}" conclusion 0
    if (normaliseRelation conclusion).not?.isSome then rules := rules ++ (← rule s!"apply {name}" (.const ``False []) costs.backwards)
    if let some (left, right) := conclusion.and? then
      rules := rules ++ (← rule s!"apply {applied}.1" left 0) ++ (← rule s!"apply {applied}.2" right 0)
    if let some (left, right) := conclusion.iff? then
      rules := rules ++ (← rule s!"apply {applied}.mpr" left 0) ++ (← rule s!"apply {applied}.mp" right costs.backwards)
    if let some (left, right) := conclusion.iff? <|> conclusion.eq?.map (·.2) then
      rules := rules ++ (← rule s!"apply {applied}.symm" (mkApp2 conclusion.appFn!.appFn! right left) costs.backwards)
        ++ (← rule s!"rw [{name}]" left costs.rewrite true) ++ (← rule s!"rw [← {name}]" right (costs.rewrite + costs.backwards) true)
    return rules

/-- The subterms that a rewrite could reach, but for types and instances. -/
partial def partsOf (e : Expr) (found : Array Expr := #[]) : MetaM (Array Expr) := do
  if found.size > 300 then return found
  match e with
  | .forallE _ domain body _ => partsOf body (← partsOf domain found)
  | .lam _ _ body _ | .mdata _ body => partsOf body found
  | .app .. =>
    let infos ← parametersOf e
    let mut found := found.push e
    for arg in e.getAppArgs, index in [:e.getAppNumArgs] do
      if e.nat?.isNone && infos[index]?.all (·.isExplicit) then found ← partsOf arg found
    return found
  | _ => return found.push e

/-- The moves that may work on a goal. -/
def movesOn (costs : Costs) (theorems : Array Rule) (offered : Array Move) (goal : MVarId) (depth : Nat) : MetaM (Array Move) :=
  goal.withContext do
    let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations.headBeta
    let basic (tactic : String) (cost : Nat) : Move := { tactic, cost, depth := 20, closes := false, heartbeats := 600 }
    let unfolded ← whnfD target
    let mut moves := offered.filter fun move => depth ≤ move.depth && !(move.closes && move.cost > 0 && target.hasExprMVar)
    if let .forallE name domain _ _ := unfolded then
      let fresh := (← getLCtx).getUnusedName (if ← isProp domain then `h else name.eraseMacroScopes)
      if target.isForall then return moves.filter (·.depth == 0) ++ #[basic "assumption" 0, basic s!"intro {fresh}" 0]
      moves := moves.push (basic s!"intro {fresh}" costs.constructor)
    else if let some (.inductInfo type) := unfolded.getAppFn.constName?.bind (← getEnv).find? then
      if type.name != ``Eq && type.name != ``Nat.le && type.name != ``Int.NonNeg then
        for ctor in type.ctors do
          let name ← shortName ctor
          moves := moves.push (basic (if type.ctors.length == 1 then "constructor" else s!"apply {name}") costs.constructor)
    let mut rules := theorems
    for decl in ← visibleLocals do
      if !decl.userName.hasMacroScopes && (← isProp decl.type) then
        let assumed ← instantiateMVars decl.type
        for { move, shape, rewrites, isIff } in if depth ≤ 2 then theorems else #[] do
          if rewrites && isIff && shape.fits assumed then
            moves := moves.push { move with tactic := s!"{move.tactic} at {decl.userName}", cost := move.cost + costs.backwards }
        rules := rules ++ (← rulesOf costs (toString decl.userName) assumed costs.hypothesis)
    let parts ← if target.hasExprMVar then pure #[] else partsOf target
    for { move, shape, rewrites, .. } in rules do
      if (if rewrites then parts.any shape.fits else shape.fits target) then moves := moves.push move
      else if !rewrites && depth ≤ 3 && move.cost ≤ costs.unfoldUpTo + costs.vague / (shape.size.max 1) then
        moves := moves.push { move with cost := move.cost + costs.unfolding }
    return moves

structure Node where
  state : Tactic.SavedState
  goals : List MVarId
  /-- Each tactic so far, with the number of propositions that it left to prove. -/
  script : Array (String × Nat)
  cost : Nat

/-- The goals that a move leaves, or nothing if it fails or takes too long. -/
def attempt (move : Move) (goal : MVarId) : TacticM (Option (List MVarId)) := do
  let .ok tactic := Parser.runParserCategory (← getEnv) `tactic s!"({move.tactic})" | return none
  let run : TacticM (Option (List MVarId)) := do
    setGoals [goal]
    Term.withSynthesize (evalTactic tactic)
    let left ← getUnsolvedGoals
    let failed := (← getThe Core.State).messages.hasErrors || (← instantiateMVars (.mvar goal)).hasSorry
    return if failed || (move.closes && !left.isEmpty) then none else some left
  tryCatchRuntimeEx
    (withTheReader Core.Context ({ · with maxHeartbeats := move.heartbeats * 1000 }) <| withCurrHeartbeats <|
      Term.withoutErrToSorry <| withoutRecover run)
    fun _ => pure none

/-- The script of the first proof found within some thousands of heartbeats. -/
def chain (costs : Costs) (premises : Array (String × Nat)) (offered : Array Move) (heartbeats : Nat) :
    TacticM (Option (Array (String × Nat))) := withEnableInfoTree false do
  let root ← getMainGoal
  let stop := (← IO.getNumHeartbeats) + heartbeats * 1000
  let mut rules := #[]
  for (written, cost) in premises do
    if let some name ← resolve written then
      rules := rules ++ (← root.withContext do rulesOf costs (← shortName name) (← getConstInfo name).type cost)
  let mut queue : Array (List (Node × Move)) := (Array.range costs.limit).map fun _ => []
  let mut seen : Std.HashSet UInt64 := {}
  let mut failed : Std.HashSet UInt64 := {}
  let mut fresh : Option Node := some { state := ← saveState, goals := [root], script := #[], cost := 0 }
  let keyOf (goal : MVarId) : MetaM UInt64 := do
    let decl ← goal.getDecl
    return decl.lctx.foldl (fun key assumed => mixHash key (hash assumed.type)) (hash (← instantiateMVars decl.type))
  let mut smallest := none
  while (← IO.getNumHeartbeats) < stop do
    if let some node := fresh then
      fresh := none
      let goal :: _ := node.goals | return some node.script
      let key := hash (← node.goals.mapM (keyOf ·))
      if seen.contains key || !(← goal.withContext do isProp (← goal.getType)) then continue
      seen := seen.insert key
      let estimate ← node.goals.foldlM (init := 0) fun sum goal => goal.withContext do
        let target ← instantiateMVars (← goal.getType)
        if ← isProp target then return sum + costs.goal + (← partsOf target).size else return sum + costs.unknown
      let start := smallest.getD estimate
      smallest := some start
      -- The cost of a node is that of its script, and of how far its goals have grown.
      for move in (← movesOn costs rules offered goal node.script.size).reverse do
        queue := queue.modify (node.cost + move.cost + estimate - start) ((node, move) :: ·)
    let some cheapest := queue.findIdx? (!·.isEmpty) | break
    let (node, move) :: rest := queue[cheapest]! | break
    queue := queue.set! cheapest rest
    node.state.restore
    let goal :: others := node.goals | break
    let key := mixHash (← keyOf goal) (hash move.tactic)
    if failed.contains key then continue
    let some left ← attempt move goal | failed := failed.insert key; continue
    let claims ← left.filterM fun goal => goal.withContext do isProp (← goal.getType)
    -- A move that closes its goal was a good one, whatever it was expected to cost.
    let cost := node.cost + if left.isEmpty then 0 else move.cost
    let goals ← (left ++ others).filterM (not <$> ·.isAssigned)
    let used := (← instantiateMVars (.mvar goal)).fvarId?.bind (← goal.getDecl).lctx.find?
    let tactic := match used with
      | some decl => if move.tactic == "assumption" && !decl.userName.hasMacroScopes then s!"apply {decl.userName}" else move.tactic
      | none => move.tactic
    fresh := some { state := ← saveState, goals, script := node.script.push (tactic, claims.length), cost }
  return none

end Unsorry
