import { SCOPE_COMMANDS, type Command } from '../../core/leanText/commands.js';

/** A namespace or section, with the command that opens it and those that stand in it directly. The file has no name. */
interface Scope {
  name: string[];
  commands: Command[];
}

/** It declares nothing, and its effect does not pass through an import. */
export function isContext({ keyword, modifiers, tokens }: Command): boolean {
  if (keyword === 'attribute') return /^(?:local|-)$/.test(tokens[2]?.text ?? '');
  return SCOPE_COMMANDS.has(keyword) || (modifiers[0] === 'local' && keyword !== 'instance');
}

/** The scopes that these commands leave open, outermost first. */
export function scopesOf(commands: Command[]): Scope[] {
  const open: Scope[] = [{ name: [], commands: [] }];
  for (const command of commands) {
    const name = (command.tokens[1]?.text ?? '').split('.');
    if (command.keyword === 'end') {
      for (let left = name.length; left > 0 && open.length > 1; left--) {
        open.at(-1)!.name.pop();
        if (open.at(-1)!.name.length > 0 && left === 1) open.at(-1)!.commands.push(command);
        if (open.at(-1)!.name.length === 0) open.pop();
      }
    } else if (/^(?:namespace|section)$/.test(command.keyword)) open.push({ name, commands: [command] });
    else open.at(-1)!.commands.push(command);
  }
  return open;
}

/** The `end` commands that close what these commands leave open. */
export function closersOf(commands: Command[]): string[] {
  const [, ...named] = scopesOf(commands);
  return named.map(({ name }) => `end ${name.join('.')}`.trimEnd()).reverse();
}
