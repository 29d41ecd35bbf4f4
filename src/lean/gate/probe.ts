import type { Diagnostic } from '../../core/goal/declaration.js';
import type { Probe } from '../gate.js';
import { diagnosticsOf } from './compiledText.js';
import type { Original } from './original.js';
import type { Message } from './wire.js';

/** Elaborates a search's text from one of the original's snapshots, and gives its messages and its CPU time. */
export async function probe(
  original: Original,
  { upTo, tail, plugin, seconds }: Probe,
): Promise<{ diagnostics: Diagnostic[]; spent: number }> {
  const { compiler, file } = original;
  if (file.untrusted) throw new RangeError("Only the user's own text may share the gate's process with a search.");
  const { index } = await original.snapshotAt(upTo);
  const isBefore = ({ from, command, last }: Original['snaps'][number]): boolean =>
    !last && Buffer.byteLength(file.text.slice(from.offset, upTo)) >= command.end - from.byte;
  const { state, from } = original.snaps.slice(1, index + 1).findLast(isBefore) ?? original.snaps[0]!;
  const kept = file.text.slice(from.offset, upTo);
  const request = { state, plugin, keep: from.byte, at: from.byte + Buffer.byteLength(kept), rest: kept + tail };
  await compiler.measure();
  const before = compiler.cpuSeconds;
  const messages = await compiler.ask<Message[]>('probe', request, { seconds });
  await compiler.measure();
  const diagnostics = diagnosticsOf({ text: file.text.slice(0, upTo) + tail, from }, messages);
  return { diagnostics, spent: compiler.cpuSeconds - before };
}
