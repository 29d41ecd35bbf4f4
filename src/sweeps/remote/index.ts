import type { Sweep } from '../sweep.js';

export const REMOTE_SWEEPS: Sweep[] = [];
