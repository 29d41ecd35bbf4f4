import { titleOf, type Command, type Unit } from './command.js';
import { hazardsOf, isHarmlessOption, optionSetBy, type Hazard } from './hazards.js';
import { childrenOf, COMMAND, keyOf, kindOf, tokensOf } from './syntax.js';
import type { Syntax } from './wire.js';

const HELPER = /^(?:theorem|lemma|def|abbrev|example)$/;
const INERT = /^(?:theorem|lemma|def|abbrev|example|instance|structure|class|inductive|opaque|axiom)$/;
const SCOPE = /^Lean\.Parser\.Command\.(?:open|set_option|namespace|section|end|variable|universe|moduleDoc|eoi)$/;

/** An `open`, or an option that changes no meaning. */
export function isHarmless(command: Syntax): boolean {
  if (kindOf(command) === `${COMMAND}set_option`) return isHarmlessOption(optionSetBy(command) ?? '');
  return kindOf(command) === `${COMMAND}open`;
}

/** One declaration or a `mutual` block, with nothing else around. */
function declaresOnly({ core, units }: Command, keywords: RegExp): boolean {
  const parts = kindOf(core) === `${COMMAND}mutual` ? childrenOf(childrenOf(core)[1]) : [core];
  return parts.every(
    (part, index) => units[index]?.syntax === part && units[index].modifiers && keywords.test(units[index].keyword),
  );
}

/** The command is of a kind that runs no code by itself. */
export function isInert(command: Command): boolean {
  const isScope = (one: Syntax): boolean => SCOPE.test(kindOf(one));
  return command.prefixes.every(isScope) && (isScope(command.core) || declaresOnly(command, INERT));
}

/** The first hazard that is not one of those allowed, each of which can be used once. */
function addedHazard(syntax: Syntax, allowed: Hazard[]): string | undefined {
  const left = allowed.map(({ key }) => key);
  return hazardsOf(syntax).find(({ key }) => !left.includes(key) || !left.splice(left.indexOf(key), 1))?.problem;
}

function prefixProblem(prefix: Syntax): string {
  const option = optionSetBy(prefix);
  const what = option === undefined ? `\`${tokensOf(prefix)[0]?.[0]}\`` : `the option \`${option}\``;
  return `a proof may add theorems, definitions, \`open\` and harmless options, but not ${what}`;
}

/** Why a command may not be added. An assumed lemma ends in a `sorry`. */
export function screenAdded(command: Command, assumed = false): string | undefined {
  const { prefixes, core, units } = command;
  const harmful = prefixes.find((prefix) => !isHarmless(prefix));
  if (harmful) return prefixProblem(harmful);
  if (!isHarmless(core) && kindOf(core) !== `${COMMAND}moduleDoc` && !declaresOnly(command, HELPER)) {
    const odd = units.find((unit) => unit.modifiers && !HELPER.test(unit.keyword));
    return prefixProblem(odd && kindOf(core) !== 'Lean.guardMsgsCmd' ? [odd.keyword, null, null, false] : core);
  }
  return addedHazard(command.syntax, assumed ? hazardsOf(['', [['sorry', null, null, false]]]) : []);
}

/** Whether a command is another version of the same declarations. */
export function isRewrite(command: Command, original: Command): boolean {
  const same = (unit: Unit, was: Unit): boolean =>
    unit.name === was.name && (unit.name !== '' || unit.keyword === was.keyword);
  return (
    command.units.length === original.units.length &&
    command.units.every((unit, index) => same(unit, original.units[index]!))
  );
}

/** All that stands around a command's declarations, apart from what anyone may add. */
function frameOf({ prefixes, core, units }: Command): string {
  const blanks = units.map((unit) => unit.syntax);
  return keyOf(['', [...prefixes.filter((prefix) => !isHarmless(prefix)), core]], blanks);
}

/** Why a rewrite of a command is refused. What a declaration had it may keep, apart from the `holes` to fill. */
export function screenRewrite(command: Command, original: Command, holes: number[]): string | undefined {
  if (frameOf(command) !== frameOf(original)) return `it changes what stands around ${titleOf(original.units[0]!)}`;
  for (const [index, unit] of command.units.entries()) {
    const was = original.units[index]!;
    if (unit.keyword.replace('lemma', 'theorem') !== was.keyword.replace('lemma', 'theorem')) {
      return `it turns ${titleOf(was)} from \`${was.keyword}\` into \`${unit.keyword}\``;
    }
    const kept = hazardsOf(was.syntax).filter(({ syntax }) => !holes.some((start) => start === syntax[1]));
    const problem = addedHazard(unit.syntax, kept);
    if (problem) return problem;
    const [now, before] = [unit, was].map(({ modifiers }) => modifiers && keyOf(modifiers));
    if (now !== before) return `it changes the attributes or modifiers of ${titleOf(was)}`;
  }
  return undefined;
}
