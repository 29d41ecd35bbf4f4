import type { Registry } from '../usage.js';

export function addHealingCommands(registry: Registry): void {
  void registry;
}
