import type { Effort } from '../../core/cycle/result.js';

export interface Invocation {
  file: string;
  args: string[];
  /** The agent runs every command in a sandbox of its own, inside which ours cannot start. */
  hasOwnSandbox: boolean;
  /** The variables that it takes its credential from, in its order of preference, and its server's address from. */
  credentials: string[];
  addresses: string[];
}

const withModel = (model: string | undefined): string[] => (model ? ['--model', model] : []);

/** The program for `UNSORRY_COMMAND`. Each preset may edit the worktree and run `lean`, and asks no questions. */
export function invocation(command: string, model: string | undefined, effort: Effort, confined = false): Invocation {
  if (command === 'claude') {
    const mode = ['--print', '--output-format', 'json', '--no-session-persistence', '--strict-mcp-config'];
    const permissions = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash(lean:*)'];
    return {
      file: command,
      args: [...mode, '--effort', effort, ...withModel(model), ...permissions],
      hasOwnSandbox: false,
      credentials: ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'],
      addresses: ['ANTHROPIC_BASE_URL'],
    };
  }
  if (command === 'codex') {
    // One sandbox cannot start inside another.
    const mode = ['exec', '--json', '--ephemeral', '--sandbox', confined ? 'danger-full-access' : 'workspace-write'];
    const reasoning = ['--config', `model_reasoning_effort="${effort === 'high' ? 'high' : 'xhigh'}"`];
    return {
      file: command,
      args: [...mode, ...reasoning, ...withModel(model), '-'],
      hasOwnSandbox: !confined,
      credentials: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
      addresses: ['OPENAI_BASE_URL'],
    };
  }
  return { file: '/bin/sh', args: ['-c', command], hasOwnSandbox: false, credentials: [], addresses: [] };
}
