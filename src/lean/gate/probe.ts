import type { Diagnostic } from '../../core/goal/declaration.js';
import type { Probe } from '../gate.js';
import { defaultBudget } from './auditProcess.js';
import { diagnosticsOf } from './compiledText.js';
import type { Original } from './original.js';
import type { Message } from './wire.js';

const POLL_MS = 25;
/** Native code never notices a cancellation. The process is ended when it goes on for this much CPU time. */
const GRACE_SECONDS = 2;

/** Elaborates a search's text from one of the original's snapshots. Gives its CPU time, and its messages unless it was cancelled. */
export async function probe(
  original: Original,
  { upTo, tail, plugin, seconds }: Probe,
): Promise<{ diagnostics: Diagnostic[] | undefined; spent: number }> {
  const { compiler, file } = original;
  if (file.untrusted) throw new RangeError("Only the user's own text may share the gate's process with a search.");
  const { index } = await original.snapshotAt(upTo);
  const isBefore = ({ from, command, last }: Original['snaps'][number]): boolean =>
    !last && Buffer.byteLength(file.text.slice(from.offset, upTo)) >= command.end - from.byte;
  const { state, from } = original.snaps.slice(1, index + 1).findLast(isBefore) ?? original.snaps[0]!;
  const kept = file.text.slice(from.offset, upTo);
  const request = { state, plugin, keep: from.byte, at: from.byte + Buffer.byteLength(kept), ms: POLL_MS };
  const budget = seconds === undefined ? defaultBudget() : { seconds: seconds + GRACE_SECONDS };
  const ask = (text: string): Promise<Message[] | null> =>
    compiler
      .ask<{ messages: Message[] | null }>('probe', { ...request, rest: kept + text }, budget)
      .then(({ messages }) => messages)
      .finally(() => compiler.measure());
  await compiler.measure();
  const before = compiler.cpuSeconds;
  let messages = await ask(tail);
  while (!messages && compiler.cpuSeconds - before <= (seconds ?? Infinity)) messages = await ask(tail);
  if (!messages) await ask('');
  if (seconds === undefined) await compiler.markLoaded();
  const diagnostics = messages && diagnosticsOf({ text: file.text.slice(0, upTo) + tail, from }, messages);
  return { diagnostics: diagnostics ?? undefined, spent: compiler.cpuSeconds - before };
}
