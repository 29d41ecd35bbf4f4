import type { CommandSyntax } from './command.js';
import { hazardsOf, isEffectful, isTacticConfig, valuesOf } from './hazards.js';
import { executableParts } from './screen.js';
import { COMMAND, findAll, kindOf, tokensOf } from './syntax.js';
import type { CommandSnapshot, CompiledText } from './compiledText.js';
import { plainName, references, type Name } from './wire.js';

/** Checks that what a reply adds changes nothing for the original's commands. Each method gives the problem, if any. */
export class InterferenceCheck {
  private readonly constants = new Set<Name>();
  /** The last components of the names that may be definitions. */
  private readonly definitions = new Set<string>();
  private opened = false;

  constructor(private readonly compiled: CompiledText) {}

  /** Takes note of a command that the reply wrote for `goal`, in place of `was` or as an addition. */
  async noteAdded(
    snap: CommandSnapshot,
    goal: CommandSnapshot | undefined,
    was?: CommandSnapshot,
  ): Promise<string | undefined> {
    // The project's own macros may evaluate the terms that they are given.
    const isNewEffect = (name: Name): boolean => isEffectful(name) && !goal?.mentions.includes(name);
    const effect = snap.mentions.find(isNewEffect);
    if (effect) return `\`${effect}\` is for running code`;
    this.opened ||= kindOf(snap.command.core) === `${COMMAND}open`;
    const theorems = snap.command.decls.filter(({ keyword }) => /^(?:theorem|lemma)$/.test(keyword));
    for (const { name, written, auxiliary, at } of snap.constants.values()) {
      if (auxiliary || snap.forgotten || was?.constants.has(name)) continue;
      const isTheorem = theorems.some((decl) => decl.at === at);
      const last = written.split('.').at(-1)!;
      // Lean compiles and unfolds `f` through the likes of `f._unsafe_rec`, whoever declared them.
      if (last.startsWith('_') && last !== written) return `\`${written}\` is a name that Lean keeps for itself`;
      // A definition of type `Syntax` can be run as a tactic through `autoParam`, which would bypass the screen.
      const used = references(await this.compiled.constant(name, snap));
      const code = used.find((one) => isNewEffect(one) || (one === 'Lean.Syntax' && !isTheorem));
      if (code) return `\`${code}\` is for running code`;
      this.constants.add(name);
      if (!isTheorem) this.definitions.add(last);
    }
    return undefined;
  }

  /** Call before elaborating a command: a name in code that the original runs may now resolve to a reply's definition. */
  wouldRun(command: CommandSyntax): string | undefined {
    if (this.definitions.size === 0) return undefined;
    const { syntax } = command;
    const hazards = hazardsOf(syntax).flatMap((hazard) => (hazard.runs ? [hazard.syntax] : []));
    const evaluated = [...executableParts(command), ...hazards, ...findAll(syntax, isTacticConfig).flatMap(valuesOf)];
    const names = evaluated.flatMap(tokensOf).flatMap(([text, , , isName]) => (isName ? text.split('.') : []));
    const name = names.find((one) => this.definitions.has(one));
    return name && `it would run the added definition \`${name}\``;
  }

  /** Call after elaborating a command that the reply left unchanged. */
  changedReference(snap: CommandSnapshot, was: CommandSnapshot): string | undefined {
    const known = new Set(was.mentions);
    const name = snap.mentions.find((one) => !known.has(one) && (this.opened || this.constants.has(one)));
    return name && `what was added makes this command refer to \`${plainName(name)}\``;
  }
}
