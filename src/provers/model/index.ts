import type { Ledger } from '../../core/spending.js';
import type { Gate } from '../../lean/gate.js';
import type { Prover } from '../prover.js';
import { apiSource } from './api/index.js';
import { askingProver } from './ladder.js';
import { openLibrary, type Library } from '../library.js';
import type { ApiSettings } from './settings.js';

interface Dependencies {
  settings: ApiSettings;
  gate: Gate;
  tactics: Prover;
  ledger: Ledger;
  /** Provers may share what they have read of Lean's sources. */
  library?: Library;
  report(line: string): void;
}

/** Proves with a model behind Anthropic's API, or behind any server that speaks chat completions. */
export function modelProver(dependencies: Dependencies): Prover {
  const source = apiSource(dependencies.settings, dependencies.report);
  return askingProver({ library: openLibrary(), ...dependencies, source });
}
