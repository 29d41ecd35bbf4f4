import Auditor
import Checker

/-- Usage: `compiler` or `checker PREFIX MARKER`, or `auditor PREFIX MARKER ALLOWED_AXIOM...`. PREFIX is the toolchain's folder. -/
def main : List String → IO UInt32
  | role :: toolchain :: marker :: allowed => do
    Lean.initSearchPath toolchain
    match role with
    | "compiler" => Audit.Compiler.main marker (Audit.Checker.probe (← IO.mkRef none))
    | "checker" => Audit.Checker.main marker
    | _ => Audit.Auditor.main marker allowed
    return 0
  | _ => return 2
