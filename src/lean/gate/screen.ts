import { titleOf, type Command, type Unit } from './command.js';
import { hazardsOf, isHarmlessOption, isLastingOption, optionSetBy, type Hazard } from './hazards.js';
import { isBinder } from './scopes.js';
import { childrenOf, COMMAND, isPlainComment, keyOf, kindOf, textOf, tokensOf } from './syntax.js';
import type { Syntax } from './wire.js';

const HELPER = /^(?:theorem|lemma|def|abbrev|example|inductive|structure)$/;
const INERT = /^(?:theorem|lemma|def|abbrev|example|instance|structure|class|inductive|opaque|axiom)$/;
const SCOPE = /^Lean\.Parser\.Command\.(?:open|set_option|namespace|section|end|moduleDoc|eoi)$/;
const UNSEAL = 'Lean.Parser.commandUnseal__';

/** An `open`, or an option that changes no meaning. */
function isHarmless(command: Syntax): boolean {
  if (kindOf(command) === `${COMMAND}set_option`) return isLastingOption(optionSetBy(command) ?? '');
  return kindOf(command) === `${COMMAND}open`;
}

/** What stands before `in` holds for one declaration, so it may do more. */
function isHarmlessPrefix(prefix: Syntax): boolean {
  if (kindOf(prefix) === `${COMMAND}set_option`) return isHarmlessOption(optionSetBy(prefix) ?? '');
  return isHarmless(prefix) || kindOf(prefix) === UNSEAL;
}

/** One declaration or a `mutual` block, with nothing else around. */
function declaresOnly({ core, units }: Command, keywords: RegExp): boolean {
  const parts = kindOf(core) === `${COMMAND}mutual` ? childrenOf(childrenOf(core)[1]) : [core];
  return parts.every(
    (part, index) => units[index]?.syntax === part && units[index].modifiers && keywords.test(units[index].keyword),
  );
}

/** The parts of a command that are of a kind that may run code by itself. */
export function activeParts(command: Command): Syntax[] {
  const parts = declaresOnly(command, INERT) ? command.prefixes : [...command.prefixes, command.core];
  return parts.filter((part) => !SCOPE.test(kindOf(part)) && !isBinder(part) && kindOf(part) !== UNSEAL);
}

/** The first hazard that is not one of those allowed, each of which can be used once. */
export function addedHazard(syntax: Syntax, allowed: Hazard[] = []): string | undefined {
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
  const harmful = prefixes.find((prefix) => !isHarmlessPrefix(prefix) && !isBinder(prefix));
  if (harmful) return prefixProblem(harmful);
  if (!isHarmless(core) && kindOf(core) !== `${COMMAND}moduleDoc` && !declaresOnly(command, HELPER)) {
    const odd = units.find((unit) => unit.modifiers && !HELPER.test(unit.keyword));
    return prefixProblem(odd && kindOf(core) !== 'Lean.guardMsgsCmd' ? [odd.keyword, null, null, false] : core);
  }
  return addedHazard(
    command.syntax,
    assumed
      ? hazardsOf(command.syntax)
          .slice(-1)
          .filter(({ syntax }) => syntax[0] === 'sorry')
      : [],
  );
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
  return keyOf(['', [...prefixes.filter((prefix) => !isHarmlessPrefix(prefix)), core]], blanks);
}

/** Its modifiers, with an instance's scope and priority, which stand apart from them. */
function standingOf({ modifiers, syntax }: Unit): string {
  const body = childrenOf(syntax)[1];
  const instance = kindOf(body) === `${COMMAND}instance` ? childrenOf(body).slice(0, 3) : [];
  // `nonrec` bears only on the declaration's own text.
  const counts = (one: Syntax): boolean => !/^(?:nonrec)?$/.test(textOf(one)) && !isPlainComment(childrenOf(one)[0]);
  return keyOf(['', [...childrenOf(modifiers).filter(counts), ...instance]]);
}

/** Why a rewrite of a command is refused. What a declaration had it may keep in its place, apart from the `holes` to fill. */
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
    if (standingOf(unit) !== standingOf(was)) return `it changes the attributes or modifiers of ${titleOf(was)}`;
  }
  return undefined;
}
