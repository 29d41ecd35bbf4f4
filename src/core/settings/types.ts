import * as z from 'zod';

// Each reads a setting's text, and its error is the remedy.

export const number = (min: number, max: number, what = 'a number'): z.ZodType<number, string> => {
  const error = `Give ${what} from ${min} to ${max}.`;
  return z.string().trim().min(1, error).pipe(z.coerce.number<string>(error).min(min, error).max(max, error));
};
export const whole = (min: number, max: number): z.ZodType<number, string> =>
  number(min, max, 'a whole number').refine(Number.isInteger, `Give a whole number from ${min} to ${max}.`);
export const toggle = z.stringbool('Give 1 or 0.').default(true);
export const oneOf = <T extends string>(values: readonly T[]): z.ZodType<T, T> =>
  z.enum(values, `Give one of: ${values.join(', ')}.`);
