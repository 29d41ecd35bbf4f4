import { ApplicationFailure } from '@temporalio/workflow';
import { z } from 'zod';
import { FAILURE } from '../core/cycle.js';

/** Bad input fails the workflow at once. Any other error would have Temporal retry its task for ever. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown, example: string): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path.map(String), message].join(': '));
  throw ApplicationFailure.nonRetryable(`Bad input (${problems.join('; ')}). Give ${example}.`, FAILURE.badInput);
}

/** The type and words of the innermost failure, under the wrappers that activities and child workflows add. */
export function rootFailure(error: unknown): { type: string | undefined; message: string } {
  if (error instanceof Error && error.cause instanceof Error) return rootFailure(error.cause);
  const type = error instanceof ApplicationFailure ? (error.type ?? undefined) : undefined;
  return { type, message: error instanceof Error ? error.message : String(error) };
}
