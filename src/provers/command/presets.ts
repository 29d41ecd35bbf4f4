import type { Effort } from '../../core/cycle/result.js';

export interface Invocation {
  file: string;
  args: string[];
  /** The agent runs every command in a sandbox of its own, inside which ours cannot start. */
  confines: boolean;
}

const withModel = (model: string | undefined): string[] => (model ? ['--model', model] : []);

/** The program for `UNSORRY_COMMAND`. Each preset may edit the worktree and run `lean`, and asks no questions. */
export function invocation(command: string, model: string | undefined, effort: Effort): Invocation {
  if (command === 'claude') {
    const mode = ['--print', '--output-format', 'json', '--no-session-persistence', '--strict-mcp-config'];
    const permissions = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash(lean:*)'];
    return { file: command, args: [...mode, '--effort', effort, ...withModel(model), ...permissions], confines: false };
  }
  if (command === 'codex') {
    const mode = ['exec', '--json', '--ephemeral', '--sandbox', 'workspace-write'];
    const reasoning = ['--config', `model_reasoning_effort="${effort === 'high' ? 'high' : 'xhigh'}"`];
    return { file: command, args: [...mode, ...reasoning, ...withModel(model), '-'], confines: true };
  }
  return { file: '/bin/sh', args: ['-c', command], confines: false };
}
