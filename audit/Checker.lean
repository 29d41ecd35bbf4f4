import Compiler

/-! The checker: elaborates texts that follow one prefix, each with as much of the last one's work as Lean can reuse, as
in an editor. Unlike the language server, it does nothing for each command of the prefix. No verdict rests on it. -/

open Lean Elab Language Wire

namespace Audit.Checker

abbrev Run := Parser.InputContext × Language.Lean.CommandParsedSnapshot

structure State where
  /-- The prefix, and what it left. -/
  before : Run
  parser : Parser.ModuleParserState
  command : Command.State
  latest : Option Run := none

/-- Waits for the last command. -/
partial def finalState (snapshot : Language.Lean.CommandParsedSnapshot) : IO Command.State := do
  if let some next := snapshot.nextCmdSnap? then finalState (← IO.wait next.task) else
  return (← IO.wait (by first | exact snapshot.elabSnap.resultSnap.task | exact snapshot.resultSnap.task : Task Language.Lean.CommandResultSnapshot)).cmdState

/-- Lean cancels whatever the old run is still doing that this one cannot use. -/
def run (input : Parser.InputContext) (parser : Parser.ModuleParserState) (command : Command.State) (old : Option Run) : IO Run :=
  return (input, ← IO.wait (← Language.Lean.processCommands input parser command old))

/-- Gives the header's messages. The first text's imports are loaded, and every later text must have the same. -/
def load (loaded : IO.Ref (Option Command.State)) (old : Option State) (request : Json) : IO (State × Json) := do
  let (header, reply) ← Compiler.start loaded request (({} : Options).setBool `Elab.inServer true)
  let before ← run header.input header.parser header.command (old.map (·.before))
  let parser := { header.parser with pos := ⟨header.input.fileMap.source.utf8ByteSize⟩ }
  return ({ before, parser, command := ← finalState before.2 }, reply.getObjValD "messages")

/-- Waits for the run to end. -/
@[noinline] def messagesOf (run : Run) : IO Json := do
  discard (finalState run.2)
  let log := (toSnapshotTree run.2).getAll.foldl (· ++ ·.diagnostics.msgLog) ({} : MessageLog)
  toJson <$> (log.toList.filter (!·.isSilent)).mapM (Report.ofMessage run.1.fileMap)

/-- Gives one state the plugin's tactics. Lean copies built-in ones into an environment only as it imports, so every other
state stays without them. -/
def withPlugin (command : Command.State) (plugin : System.FilePath) : IO Command.State := do
  let tactics := Tactic.tacticElabAttribute
  let own := do return (← tactics.tableRef.get).toList.flatMap (·.2.filter (·.declName.getRoot == `Unsorry))
  if (← own).isEmpty then withImporting (loadPlugin plugin)
  let scopes := command.scopes.map fun scope => { scope with opts := (scope.opts.setBool `Elab.async false).setBool `warn.sorry false }
  return { command with scopes, env := (← own).foldl tactics.ext.addLocalEntry command.env }

structure Probe where
  place : Nat × Nat
  command : Command.State
  latest : Run
  messages : Task (Except IO.Error Json)

/-- A check in the compiler's process, of the text from the byte `at`. It leaves no state for the gate to use. Its messages are
`null` if it has not ended after `ms`. The same text then waits again, and another cancels it and waits for that too. -/
def probe (last : IO.Ref (Option Probe)) (state : Compiler.State) (request : Json) : IO Json := do
  let place : Nat × Nat := (← get request "state", ← get request "at")
  let input := state.edited (← get request "keep") (← get request "rest")
  let old := (← last.get).filter (·.place == place)
  let start : IO Probe := do
    let command ← old.elim (do withPlugin state.command (← get request "plugin")) (pure ·.command)
    let latest ← run input { state.parser with pos := ⟨place.2⟩ } command (old.map (·.latest))
    if let some old := old then discard (IO.wait old.messages)
    return { place, command, latest, messages := ← IO.asTask (messagesOf latest) .dedicated }
  let current ← (old.filter (·.latest.1.fileMap.source == input.fileMap.source)).elim start pure
  last.set current
  let ms : Nat ← get request "ms"
  let messages ← IO.waitAny [current.messages, ← IO.asTask (do IO.sleep ms.toUInt32; pure Json.null) .dedicated]
  return Json.mkObj [("messages", ← IO.ofExcept messages)]

/-- A check is answered from another thread, so that the next request can cancel it. -/
def main (marker : String) : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let loaded ← IO.mkRef none
  let mut state : Option State := none
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    let request ← IO.ofExcept (Json.parse line)
    let answer (messages : Json) : IO Unit := do
      output.putStr s!"\n{marker}{(Json.mkObj [("id", request.getObjValD "id"), ("messages", messages)]).compress}\n"
      output.flush
    match state, (request.getObjValAs? String "tail").toOption with
    | some old, some tail =>
      let text := Parser.mkInputContext (old.before.1.fileMap.source ++ tail) old.before.1.fileName (normalizeLineEndings := false)
      let latest ← run text old.parser old.command old.latest
      state := some { old with latest }
      discard <| IO.asTask (prio := .dedicated) do answer (← messagesOf latest)
    | _, _ =>
      let (new, messages) ← load loaded state request
      state := some new
      answer messages
  IO.Process.exit 0

end Audit.Checker
