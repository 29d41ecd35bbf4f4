import Auditor
import Compiler

/-- Usage: `compiler PREFIX MARKER`, or `auditor PREFIX MARKER ALLOWED_AXIOM...`, where PREFIX is the toolchain's folder. -/
def main : List String → IO UInt32
  | role :: toolchain :: marker :: allowed => do
    Lean.initSearchPath toolchain
    if role == "compiler" then Audit.Compiler.main marker else Audit.Auditor.main marker allowed
    return 0
  | _ => return 2
