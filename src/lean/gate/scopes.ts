import { parseName } from '../../core/leanText/header.js';
import type { CommandSyntax } from './command.js';
import { childrenOf, COMMAND, kindOf, textOf, tokensOf } from './syntax.js';
import type { Syntax } from './wire.js';

const SCOPE_COMMAND = /^Lean\.Parser\.Command\.(?:namespace|section|end)$/;
const VARIABLE_COMMAND = /^Lean\.Parser\.Command\.(?:variable|universe|include|omit)$/;

/** It gives the declarations in its scope more binders, or fewer. */
export function isVariableCommand(command: Syntax): boolean {
  return VARIABLE_COMMAND.test(kindOf(command));
}

/** `end A.B` closes two scopes, and a bare `end` one. */
function depthOf(bracket: Syntax): number {
  const name = tokensOf(bracket).find(([, , , isIdentifier]) => isIdentifier)?.[0] ?? '';
  return Math.max(1, parseName(name).length);
}

/** The namespaces and sections that a reply has opened. Once they are closed, nothing in them bears on later code. */
export class AddedScopes {
  /** For each, whether it would change the name or the statement of a declaration in it. */
  private readonly open: boolean[] = [];

  /** Whether the command belongs to the reply's open scopes, even if the original's next command is the same. */
  owns({ syntax }: CommandSyntax): boolean {
    return this.open.length > 0 && (SCOPE_COMMAND.test(kindOf(syntax)) || isVariableCommand(syntax));
  }

  /** Takes note of an added command, if it is one that belongs to the reply's own scopes. */
  take(command: CommandSyntax): boolean {
    const { syntax } = command;
    const kind = kindOf(syntax);
    if (isVariableCommand(syntax) && this.open.length > 0) return (this.open[this.open.length - 1] = true);
    if (kind === `${COMMAND}end`) {
      return depthOf(syntax) <= this.open.length && this.open.splice(-depthOf(syntax)).length > 0;
    }
    const isSection = kind === `${COMMAND}section` && /^(?:noncomputable)?$/.test(textOf(childrenOf(syntax)[0]!));
    if (!isSection && kind !== `${COMMAND}namespace`) return false;
    this.open.push(...Array<boolean>(depthOf(syntax)).fill(!isSection));
    return true;
  }

  /** Why a command of the original, or the end of the text, may not come here. */
  problemAt({ syntax, decls }: CommandSyntax): string | undefined {
    if (this.open.length === 0) return undefined;
    // The reply's `end` would also end any `open`, `variable` or `local` attribute of the original's within it.
    const lasts = decls.every(({ modifiers }) => modifiers) && !tokensOf(syntax).some(([text]) => text === 'local');
    return lasts && !this.open.includes(true)
      ? undefined
      : 'an added `namespace` or `section` must end before this point';
  }
}
