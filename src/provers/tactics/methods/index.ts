import { automation, quickClosers } from './closers.js';
import { induction } from './induction.js';
import { logic } from './logic.js';
import type { Method } from './method.js';
import { premises } from './premises.js';
import { unfold } from './unfold.js';

/** Those that take a goal apart by its shape, which is how it is split into sub-lemmas. */
export const STRUCTURAL: readonly Method[] = [logic, unfold, induction];

export const METHODS: readonly Method[] = [quickClosers, automation, ...STRUCTURAL, premises];
