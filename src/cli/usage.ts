import type { Command } from 'commander';
import type { Terminal } from './output/terminal.js';

export const PATH = ['[path]', 'a Lean file, a folder of them, a Lake project or a queue', '.'] as const;
export const QUEUE = ['[path]', 'the queue', '.'] as const;
export const GOAL = ['<goal>', "an id or a declaration's name"] as const;
export const JSON_FLAG = ['--json', 'print one JSON object'] as const;
export const CONDITIONAL = ['--allow-conditional', 'include proofs that rest on goals which are still open'] as const;
export const NO_SANDBOX = ['--no-sandbox', "elaborate other people's Lean with no sandbox"] as const;

/** What a group of commands is declared with. */
export interface Registry {
  terminal: Terminal;
  /** Adds a command, with an example for its help. */
  command(name: string, description: string, example: string): Command;
  exit(code: number): void;
}
