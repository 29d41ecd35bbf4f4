import { by, HEAD } from './texts.js';

/** Stand-ins with the tokens and node kinds of Mathlib's and Aesop's syntax. */
const LIBRARY = `
namespace Aesop.Frontend.Parser
declare_syntax_cat Aesop.phase (behavior := both)
declare_syntax_cat Aesop.builder_name (behavior := both)
syntax "unsafe" : Aesop.phase
syntax "apply" : Aesop.builder_name
syntax "tactic" : Aesop.builder_name
syntax clause := ("(" &"add" Aesop.phase Aesop.builder_name term ")")
syntax (name := aesopTactic) "aesop" atomic(clause)? ("(" &"config" ":=" term ")")? : tactic
macro_rules | \`(tactic| aesop $[$_:clause]? $[(config := $_)]?) => \`(tactic| omega)
end Aesop.Frontend.Parser
macro mods:declModifiers "lemma " id:declId sig:declSig value:declVal : command =>
  \`($mods:declModifiers theorem $id $sig $value)
macro "nlinarith" Lean.Parser.Tactic.optConfig ("[" term,* "]")? : tactic => \`(tactic| omega)
macro "eval_det" : tactic => \`(tactic| omega)
macro "polyrith" : tactic => \`(tactic| omega)
syntax "#leansearch" str : command
macro "#leansearch" str : tactic => \`(tactic| omega)
macro "run_conv" doSeq : conv => \`(conv| skip)
macro "eval% " t:term : term => pure t
prefix:max "#" => List.length
`;

const goal = `${LIBRARY}${by('sorry')}`;
const using = (script) => [`a library’s \`${script}\``, goal, LIBRARY + by(script)];

export const ORDINARY = [
  ...[
    'aesop',
    'aesop (add unsafe apply Nat.add_comm) (config := { maxRuleApplications := 300 })',
    'nlinarith (config := { splitNe := true }) [Nat.zero_le (n - 1)]',
    'have list := [n]\n  have := #list\n  eval_det',
  ].map(using),
  [
    'a library’s `lemma`',
    goal,
    `${LIBRARY}private lemma aux : True := trivial\n${HEAD.replace('theorem', 'lemma')} := by omega`,
  ],
];

export const RUNNING = [
  'aesop (add unsafe tactic id)',
  'aesop (config := id {})',
  'nlinarith (config := { discharger := do pure () })',
  'have := eval% 1\n  omega',
  'conv => run_conv pure ()',
  'polyrith',
  '#leansearch "addition"',
].map((script) => [...using(script), /is refused/]);
