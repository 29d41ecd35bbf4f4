import { InfrastructureError } from '../../core/errors.js';
import type { Gate } from '../gate.js';
import type { GateOptions } from './index.js';

/** A gate whose code is loaded with its first request, which most commands never make. */
export function gateOnDemand(options: GateOptions): Gate {
  let opened: Promise<Gate> | undefined;
  let closed = false;
  async function gate(): Promise<Gate> {
    if (closed && !opened) throw new InfrastructureError('The gate is closed.');
    return (opened ??= import('./index.js').then(({ openGate }) => openGate(options)));
  }
  return {
    survey: async (...request) => (await gate()).survey(...request),
    probe: async (...request) => (await gate()).probe(...request),
    proof: async (...request) => (await gate()).proof(...request),
    refutation: async (...request) => (await gate()).refutation(...request),
    fills: async (...request) => (await gate()).fills(...request),
    holeRefutation: async (...request) => (await gate()).holeRefutation(...request),
    sketch: async (...request) => (await gate()).sketch(...request),
    split: async (...request) => (await gate()).split(...request),
    file: async (...request) => (await gate()).file(...request),
    warm: async (file) => (await gate()).warm(file),
    retire: async (file) => (await opened)?.retire(file),
    async close() {
      closed = true;
      await (await opened)?.close();
    },
  };
}
