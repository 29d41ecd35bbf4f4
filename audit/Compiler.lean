import Goals
import Holes

/-! Parses and elaborates one command at a time, as `lean` would, from any state that the caller has kept. -/

open Lean Elab Wire Report

namespace Audit.Compiler

structure State where
  input : Parser.InputContext
  parser : Parser.ModuleParserState
  command : Command.State
  /-- Holds the last command's constants, even those of an `example`. -/
  declared : Environment
  /-- The command that has been parsed and not yet elaborated, and where the parser began it. -/
  pending : Syntax := .missing
  began : Nat := 0

def load (request : Json) (importAll : IO (Environment × MessageLog)) : IO Command.State := do
  (← get request "dynlibs" : Array System.FilePath).forM (loadDynlib ·)
  withImporting <| (← get request "plugins" : Array System.FilePath).forM (loadPlugin ·)
  unsafe enableInitializersExecution
  let passed := (← get request "options" : Array (String × String)).foldl (fun o (k, v) => o.set k.toName v) ({} : Options)
  let (env, messages) ← importAll
  match ← (Language.Lean.reparseOptions passed).toBaseIO with
  | .ok options => return Command.mkState env messages (Elab.async.setIfNotSet options true)
  | .error error => return Command.mkState env (messages.add { fileName := "", pos := ⟨1, 0⟩, data := toString error })

/-- The first text's imports are loaded. The caller must see that every later text has the same header. -/
def start (loaded : IO.Ref (Option Command.State)) (request : Json) (importing : Options := {}) : IO (State × Json) := do
  let input := Parser.mkInputContext (← get request "text") (← get request "path") (normalizeLineEndings := false)
  let (header, parser, messages) ← Parser.parseHeader input
  let importAll := processHeader header importing {} input (trustLevel := 1024) (leakEnv := true)
  let command ← (← loaded.get).getDM (load request importAll)
  loaded.set command
  let env := command.env.setMainModule (← get request "module" : String).toName
  let reply := Json.mkObj [
    ("syntax", ofSyntax header), ("end", parser.pos.byteIdx), ("messages", ← ofMessages input.fileMap (messages ++ command.messages))]
  return ({ input, parser, command := { command with env, messages := {} }, declared := env }, reply)

/-- The state's text, with `rest` in place of all but the first `keep` bytes. -/
def State.edited (state : State) (keep : Nat) (rest : String) : Parser.InputContext :=
  let kept := String.fromUTF8! (state.input.fileMap.source.toUTF8.extract 0 keep)
  Parser.mkInputContext (kept ++ rest) state.input.fileName (normalizeLineEndings := false)

/-- Parses the command at `began`, in an edited text if `rest` is given. -/
def parse (state : State) (began keep : Nat) (rest : Option String) : IO (State × Json) := do
  let input := rest.elim state.input (state.edited keep)
  let { opts, currNamespace, openDecls, .. } := state.command.scopes.head!
  let context := { env := state.command.env, options := opts, currNamespace, openDecls }
  let (pending, parser, messages) := Parser.parseCommand input context { state.parser with pos := ⟨began⟩ } {}
  let reply := Json.mkObj [
    ("syntax", ofSyntax pending), ("end", parser.pos.byteIdx), ("last", Parser.isTerminalCommand pending),
    ("messages", ← ofMessages input.fileMap messages)]
  return ({ state with input, parser, pending, began }, reply)

def elaborate (state : State) (holes : Array Nat) (spans : Array Holes.Span) : IO (State × Json) := do
  let (fileName, fileMap) := (state.input.fileName, state.input.fileMap)
  let result ← IO.mkRef { state.command with infoState := { enabled := true } }
  let context : Command.Context := { fileName, fileMap, cmdPos := ⟨state.began⟩, snap? := none, cancelTk? := none }
  discard <| IO.FS.withIsolatedStreams <| EIO.toBaseIO <|
    withLogging (Command.elabCommandTopLevel state.pending) context result
  let command ← result.get
  let later := command.snapshotTasks.flatMap (·.get.getAll)
  let messages := later.foldl (· ++ ·.diagnostics.msgLog) command.messages
  let trees := command.infoState.substituteLazy.get.trees.toArray
  let isExample := (state.pending.find? (·.isOfKind ``Parser.Command.example)).isSome
  let forgotten := if isExample then trees.findSome? exampleEnv else none
  let declared := forgotten.getD command.env
  let goals ← if holes.isEmpty then pure #[] else Goals.goalsAt holes trees state.command.env declared
  let runs ← if spans.isEmpty then pure (.arr #[]) else Holes.report state.command.env declared fileMap spans trees
  let reply := Json.mkObj [
    ("messages", ← ofMessages fileMap messages), ("forgotten", forgotten.isSome), ("mentions", mentions declared trees),
    ("constants", toJson (← (newConstants state.command.env declared).mapM (ofNewConstant declared fileMap))),
    ("goals", toJson goals), ("runs", runs), ("defaults", toJson (Goals.openDefaults state.command.env declared))]
  let command := { command with messages := {}, infoState := {}, traceState := {}, snapshotTasks := #[] }
  return ({ state with command, declared, pending := .missing }, reply)

def read (env : Environment) (proofs : Bool) (name : Name) : MetaM Json := do
  let some info := env.toKernelEnv.find? name | throwError "unknown constant {name}"
  ofConstant info proofs

def main (marker : String) (probe : State → Json → IO Json) : IO Unit := do
  let loaded ← IO.mkRef none
  let imported ← IO.mkRef {}
  let states ← IO.mkRef ({} : Std.HashMap Nat State)
  serve marker states fun action request => do
    let save (result : State × Json) : IO Json := do
      states.modify (·.insert (← get request "into") result.1)
      return result.2
    if action == "start" then return ← save (← start loaded request)
    let state ← stateOf states request
    if action == "probe" then return ← probe state request
    if action == "parse" then
      return ← save (← parse state (← get request "at") (← get request "keep") (← get request "rest"))
    if action == "elaborate" then return ← save (← elaborate state (← get request "holes") (← get request "spans"))
    let env := withPrivate state.declared
    let names := (← get request "names" : Array String).map toName
    Prod.fst <$> runMeta env do toJson <$> names.mapM fun name => do
      match action with
      | "read" => read env (← get request "proofs") name
      | "stubs" => return toJson ((← Stubs.inClaim imported name).map toString)
      | "describe" => describe name
      | _ => return .mkObj [("module", moduleOf env name), ("auxiliary", isAuxiliary env name)]

end Audit.Compiler
