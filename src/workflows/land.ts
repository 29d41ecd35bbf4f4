import { landing } from './steps.js';

/** Lands the saved results whose cycles ended before they could. */
export async function land(): Promise<{ landed: number; summary: string }> {
  const landed = await landing.landWaiting();
  return { landed, summary: `Saved results landed: ${landed}.` };
}
