import Lean

/-! Names, terms and declarations as JSON. `src/lean/gate/wire.ts` describes the same format.

These modules are compiled by whichever Lean the user has. So they keep to what both `do` elaborators accept, and where
releases differ, `first` takes the form that compiles. -/

open Lean

namespace Wire

/-- The environment with the bodies that a `module` hides from its importers. -/
def withPrivate (env : Environment) : Environment := by
  first | exact env.setExporting false | exact env

def moduleName (env : Environment) (index : Nat) : Name := by
  first | exact env.header.modules[index]!.module | exact env.header.moduleNames[index]!

/-- A name as it is written in source, without the prefix of a private one. -/
def userName (name : Name) : Name :=
  (privateToUserName? name).getD name

def get [FromJson α] (json : Json) (key : String) : IO α :=
  IO.ofExcept (json.getObjValAs? α key)

def item [FromJson α] (json : Json) (index : Nat) : IO α :=
  IO.ofExcept (json.getArrVal? index >>= fromJson?)

/-- Unlike `Name.toString`, this can always be undone. -/
def ofName (name : Name) : Json :=
  ".".intercalate <| name.components.map fun
    | .str _ s => if s.all Char.isDigit then s ++ "%s" else (s.replace "%" "%p").replace "." "%d"
    | .num _ n => toString n
    | .anonymous => ""

def toName (text : String) : Name :=
  (text.splitOn ".").foldl (init := .anonymous) fun name part =>
    if part.isEmpty then name
    else if part.all Char.isDigit then .num name part.toNat!
    else .str name (((part.replace "%s" "").replace "%d" ".").replace "%p" "%")

def ofLevel : Level → Json
  | .succ a => .arr #["succ", ofLevel a]
  | .max a b => .arr #["max", ofLevel a, ofLevel b]
  | .imax a b => .arr #["imax", ofLevel a, ofLevel b]
  | .param name => .arr #["param", ofName name]
  | _ => .arr #["zero"]

partial def toLevel (json : Json) : IO Level := do
  let part (index : Nat) : IO Level := item json index >>= toLevel
  match (← item json 0 : String) with
  | "succ" => return .succ (← part 1)
  | "max" => return .max (← part 1) (← part 2)
  | "imax" => return .imax (← part 1) (← part 2)
  | "param" => return .param (toName (← item json 1))
  | _ => return .zero

/-- Each distinct subterm is written once, after its parts, which it names by their indices. -/
structure Table where
  nodes : Array Json := #[]
  indices : Std.HashMap ExprStructEq Nat := {}

partial def ofExpr (e : Expr) : StateRefT Table IO Json := do
  let e := e.consumeMData
  if let some index := (← getThe Table).indices[ExprStructEq.mk e]? then return toJson index
  let binder (tag : String) (name : Name) (type body : Expr) (info : BinderInfo) : StateRefT Table IO (Array Json) := do
    return #[toJson tag, ← ofExpr type, ← ofExpr body, toJson info.toUInt64.toNat, ofName name.eraseMacroScopes]
  let build : StateRefT Table IO (Array Json) := match e with
    | .app f a => do pure #["app", ← ofExpr f, ← ofExpr a]
    | .lam name type body info => binder "fun" name type body info
    | .forallE name type body info => binder "all" name type body info
    | .letE _ type value body _ => do pure #["let", ← ofExpr type, ← ofExpr value, ← ofExpr body]
    | .proj name index a => do pure #["proj", ← ofExpr a, ofName name, toJson index]
    | .const name levels => pure #["const", ofName name, toJson (levels.map ofLevel)]
    | .sort level => pure #["sort", ofLevel level]
    | .bvar index => pure #["var", toJson index]
    | .lit (.natVal n) => pure #["nat", toJson (toString n)]
    | .lit (.strVal s) => pure #["str", toJson s]
    | _ => pure #["unknown"]
  let node ← build
  modifyGet fun ⟨nodes, indices⟩ => (toJson nodes.size, ⟨nodes.push (.arr node), indices.insert ⟨e⟩ nodes.size⟩)

def toExpr (earlier : Array Expr) (json : Json) : IO Expr := do
  let part (index : Nat) : IO Expr := do
    let some e := earlier[(← item json index : Nat)]? | throw (.userError "a term is out of order")
    return e
  let info : IO BinderInfo := return #[.default, .implicit, .strictImplicit, .instImplicit].getD (← item json 3) .default
  match (← item json 0 : String) with
  | "app" => return .app (← part 1) (← part 2)
  | "fun" => return .lam (toName (← item json 4)) (← part 1) (← part 2) (← info)
  | "all" => return .forallE (toName (← item json 4)) (← part 1) (← part 2) (← info)
  | "let" => return .letE `x (← part 1) (← part 2) (← part 3) false
  | "proj" => return .proj (toName (← item json 2)) (← item json 3) (← part 1)
  | "const" => return .const (toName (← item json 1)) (← (← item json 2 : List Json).mapM toLevel)
  | "sort" => return .sort (← item json 1 >>= toLevel)
  | "var" => return .bvar (← item json 1)
  | "nat" => return mkRawNatLit (← item json 1 : String).toNat!
  | "str" => return mkStrLit (← item json 1)
  | _ => throw (.userError "a term is incomplete")

/-- Inductive types are declared a block at a time. The block's first type stands for all that it declares. -/
def blockOf (env : Environment) (info : ConstantInfo) : Name :=
  let type := match info with
    | .ctorInfo c => c.induct
    | .recInfo r => r.all.headD r.name
    | _ => info.name
  if let some (.inductInfo i) := env.toKernelEnv.find? type then i.all.headD type else type

/-- The types of a block, each with its constructors. -/
def members (env : Environment) (block : InductiveVal) : List (ConstantInfo × List ConstantInfo) :=
  block.all.filterMap env.toKernelEnv.find? |>.map fun type =>
    (type, type.inductiveVal!.ctors.filterMap env.toKernelEnv.find?)

/-- A theorem's proof is left out unless `proofs` is set. Each term goes through `prepare` first. -/
def ofConstant (info : ConstantInfo) (proofs : Bool) (prepare : Expr → MetaM Expr := pure) : MetaM Json := do
  let env ← getEnv
  let term (e : Expr) : StateRefT Table MetaM Json := do
    let e ← prepare e
    fun table => ofExpr e table
  let typed (c : ConstantInfo) := do return [("name", ofName c.name), ("type", ← term c.type)]
  let fields : StateRefT Table MetaM (List (String × Json)) := do
    let head ← typed info
    let block := blockOf env info
    if block != info.name then return head ++ [("kind", toJson "member"), ("block", ofName block)]
    let rest : List (String × Json) ← match info with
      | .thmInfo t => do
        let value ← if proofs then term t.value else pure Json.null
        pure [("kind", toJson "theorem"), ("value", value)]
      | .opaqueInfo o => do pure [("kind", toJson "opaque"), ("value", ← term o.value)]
      | .defnInfo d => do
        let height := if let .regular h := d.hints then toJson h.toNat else toJson d.hints.isAbbrev
        pure [("kind", toJson "def"), ("value", ← term d.value), ("height", height)]
      | .inductInfo i => do
        let types ← (members env i).mapM fun (type, constructors) => do
          let constructors ← constructors.mapM fun c => Json.mkObj <$> typed c
          return Json.mkObj (("constructors", toJson constructors) :: (← typed type))
        pure [("kind", toJson "inductive"), ("parameters", toJson i.numParams), ("types", toJson types)]
      | _ => pure [("kind", toJson "axiom")]
    return head ++ rest
  let (fields, table) ← fields.run {}
  return .mkObj (("levels", toJson (info.levelParams.map ofName)) :: ("nodes", .arr table.nodes) :: fields)

/-- Whatever is read is declared safe, so the kernel refuses all that is not. -/
def toDeclaration (json : Json) : IO Declaration := do
  let terms ← (← get json "nodes" : Array Json).foldlM (fun terms node => terms.push <$> toExpr terms node) #[]
  let term (json : Json) (key : String) : IO Expr := return terms.getD (← get json key) (.bvar 0)
  let typed (json : Json) : IO Constructor := return { name := toName (← get json "name"), type := ← term json "type" }
  let levelParams := (← get json "levels" : List String).map toName
  let { name, type } ← typed json
  match (← get json "kind" : String) with
  | "theorem" => return .thmDecl { name, levelParams, type, value := ← term json "value" }
  | "opaque" => return .opaqueDecl { name, levelParams, type, value := ← term json "value", isUnsafe := false }
  | "def" =>
    let hints := match json.getObjValD "height" with
      | .num height => .regular height.mantissa.toNat.toUInt32
      | .bool true => .abbrev
      | _ => .opaque
    return .defnDecl { name, levelParams, type, value := ← term json "value", hints, safety := .safe }
  | "inductive" =>
    let types ← (← get json "types" : List Json).mapM fun json => do
      let { name, type } ← typed json
      return { name, type, ctors := ← (← get json "constructors" : List Json).mapM typed }
    return .inductDecl levelParams (← get json "parameters") types false
  | _ => return .axiomDecl { name, levelParams, type, isUnsafe := false }

/-- The terms in which a constant, or the block of types that it stands for, refers to others. -/
def termsOf (env : Environment) : ConstantInfo → List Expr
  | .inductInfo block => (members env block).flatMap fun (type, constructors) => type.type :: constructors.map (·.type)
  | info => info.type :: (info.value? (allowOpaque := true)).toList

def moduleOf (env : Environment) (name : Name) : Json :=
  toJson <| (env.getModuleIdxFor? name).map fun index => toString (moduleName env index.toNat)

/-- Lean's own limits are off, since the caller holds the deadline. -/
def runMeta (env : Environment) (action : MetaM α) : IO (α × Environment) := do
  let options := maxRecDepth.set (maxHeartbeats.set (({} : Options).setBool `warn.sorry false) 0) 1000000
  let (result, state) ← action.run'.toIO { fileName := "", fileMap := default, options } { env }
  return (result, state.env)

/-- Answers each line of input with a line that starts with `marker`, which tells it from anything else printed. -/
def serve (marker : String) (states : IO.Ref (Std.HashMap Nat σ)) (answer : String → Json → IO Json) : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    let reply ← try
        let request ← IO.ofExcept (Json.parse line)
        for id in (← get request "drop" : Array Nat) do states.modify (·.erase id)
        answer (← get request "do") request
      catch error => pure (.mkObj [("failure", toString error)])
    output.putStr s!"\n{marker}{reply.compress}\n"
    output.flush

def stateOf (states : IO.Ref (Std.HashMap Nat σ)) (request : Json) : IO σ := do
  let some state := (← states.get)[(← get request "state" : Nat)]? | throw (.userError "no such state")
  return state

end Wire
