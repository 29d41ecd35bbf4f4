import Lake
open Lake DSL Lean

/-!
The lakefile of a private workspace that requires the user's project. Its scripts put many questions to Lake in one
process, which Lake's commands cannot do. `src/lake/query.ts` runs them: each reads `question.json`, and writes lines of
JSON to `answer.json`.
-/

package unsorryQuery
require unsorryProject from "packages/0"

/-- Module names, each as its components. -/
def readNames : IO (Array (Array String)) := do
  IO.ofExcept (Json.parse (← IO.FS.readFile "question.json") >>= fromJson?)

def toName (parts : Array String) : Name := parts.foldl Name.str .anonymous

/-- An older Lake has no `LeanOptions` here, and passes the options among the arguments. -/
def describeLib (lib : LeanLib) : Json := Json.mkObj [
  ("srcDir", toJson lib.srcDir.toString),
  ("options", by first | exact toJson (lib.leanOptions : LeanOptions) | exact Json.mkObj []),
  ("args", toJson (lib.weakLeanArgs ++ lib.leanArgs))]

def describePackage (pkg : Package) : Json := Json.mkObj [
  ("dir", toJson pkg.dir.toString),
  ("buildDir", toJson pkg.buildDir.toString),
  ("libDir", toJson pkg.leanLibDir.toString),
  ("irDir", toJson pkg.irDir.toString),
  ("srcDirs", toJson (pkg.leanLibs.map (·.srcDir.toString)))]

/-- Every package's folders, the project's targets, and the target of each name or root that is one of its modules. -/
script describe do
  let ws ← getWorkspace
  let some pkg := ws.packages[1]? | return 1
  let libs := pkg.leanLibs ++ pkg.leanExes.map (·.toLeanLib)
  let roots := pkg.leanLibs.flatMap (·.roots) ++ pkg.leanExes.map (·.root.name)
  let modules := ((← readNames).map toName ++ roots).filterMap fun name => do
    let mod ← pkg.findTargetModule? name
    return (name.components.map (·.getString!), ← libs.findIdx? (·.name == mod.lib.name))
  IO.FS.writeFile "answer.json" <| Json.compress <| Json.mkObj [
    ("packages", toJson (ws.packages.map describePackage)),
    ("targets", toJson (libs.map describeLib)),
    ("loose", Json.mkObj [
      ("srcDir", toJson pkg.dir.toString),
      ("options", by first | exact toJson (pkg.leanOptions : LeanOptions) | exact Json.mkObj []),
      ("args", toJson (pkg.weakLeanArgs ++ pkg.moreLeanArgs))]),
    ("modules", toJson modules)]
  return 0

/--
The names whose modules are up to date, and then `null`. Each is written at once, since an older Lake exits when it meets
a module that is not.
-/
script current do
  let ws ← getWorkspace
  let names ← readNames
  let out ← IO.FS.Handle.mk "answer.json" .write
  -- A module that cannot be read fails the build, and is simply not among the answers.
  discard <| EIO.toBaseIO <| ws.runFetchM (cfg := { noBuild := true, verbosity := .quiet }) do
    for parts in names do
      if let some mod := ws.findTargetModule? (toName parts) then
        if (← (← mod.olean.fetch).wait?).isSome then
          out.putStrLn (toJson parts).compress
          out.flush
    out.putStrLn "null"
    out.flush
  return 0
