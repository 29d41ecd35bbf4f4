import { digest as digestOf } from '../tools/files.js';

/** 128 bits that stand for these values. Goals' ids are made of it. */
export const digest = (...parts: unknown[]): string => digestOf(parts);
