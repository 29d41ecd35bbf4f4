import type { Readable, Writable } from 'node:stream';
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
  type MessageConnection,
} from 'vscode-jsonrpc/node';
import type { Diagnostic, Position, Range } from 'vscode-languageserver-types';

/*
 * Whenever Lean's server reports diagnostics on a running or a finished document, it also indexes every name in it,
 * which in a long file costs many times what a check does. Two tricks avoid that:
 * - The server reports only after a delay since the latest edit. While a check runs, empty edits ("nudges") keep
 *   restarting that delay.
 * - The document ends in `IDLE`: a marker message, and then a command that sleeps. So the one report that is made holds
 *   the marker, which shows that the check is done, and finds the document unfinished, so that nothing is indexed.
 * If a nudge comes late, the index is built, which costs time and changes no result.
 */
/** The time between nudges, as a share of the report delay. */
const NUDGE_SHARE = 0.6;
const MARK = 'end of check';
const IDLE = `\n#print "${MARK}"\nexample : True := by repeat sleep 30\n`;
/** The idle command is taken out again when no check has come for this long. */
const IDLE_MS = 30_000;
/** In a shorter document, the index costs less than avoiding it. */
const LONG_LINES = 25;
/** A nudge parses the unfinished commands once more, at about the cost of indexing this many lines. */
const LINES_A_NUDGE = 6;
const LOADING_NUDGES = 10;

/** In milliseconds. Every check waits this long. A longer file gets a longer delay, since its nudges cost more. */
export function reportDelayFor(text: string): number {
  return text.length < 8000 ? 10 : text.length < 40_000 ? 50 : 100;
}

/** A document that is not a file has no `lake setup-file` run for it. */
const URI = 'untitled:Goal';

/** Lean gives the whole of a range that runs over several lines in `fullRange`. */
export type LeanDiagnostic = Diagnostic & { message: string; fullRange?: Range };

export const START: Position = { line: 0, character: 0 };

/** The position after `text`, when it starts at `from`. */
export function advance(from: Position, text: string): Position {
  const lines = text.split('\n');
  const character = (lines.length === 1 ? from.character : 0) + lines.at(-1)!.length;
  return { line: from.line + lines.length - 1, character };
}

/** The one document of a file worker of Lean's language server. */
export class Document {
  private edits = 0;
  private version = 0;
  private end = START;
  private nudgeTimer: NodeJS.Timeout | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private onPublish: (version: number, diagnostics: LeanDiagnostic[]) => void = () => undefined;
  private readonly connection: MessageConnection;

  constructor(
    output: Readable,
    input: Writable,
    private readonly reportDelay: number,
  ) {
    this.connection = createMessageConnection(new StreamMessageReader(output), new StreamMessageWriter(input));
    this.connection.onNotification(
      'textDocument/publishDiagnostics',
      (params: { version: number; diagnostics: LeanDiagnostic[] }) =>
        this.onPublish(params.version, params.diagnostics),
    );
    this.connection.listen();
  }

  /** Replaces everything from `from` on, and gives the whole document's messages. */
  async replace(from: Position, text: string): Promise<LeanDiagnostic[]> {
    this.stopTimers();
    const last = advance(from, text);
    const loading = from.line === 0;
    const idles = this.edits++ > 0 && (loading ? last : from).line > LONG_LINES;
    const first = this.version + 1;
    let published: LeanDiagnostic[] | undefined;
    const marked = new Promise<void>((resolve) => {
      this.onPublish = (version, diagnostics) => {
        if (version < first) return;
        const mark = diagnostics.find(({ range, message }) => range.start.line === last.line + 1 && message === MARK);
        // A syntax error at the end of the text may be placed on the mark.
        published = diagnostics.filter((found) => found !== mark && found.range.start.line <= last.line + 1);
        if (mark) resolve();
      };
    });
    await this.send(from, idles ? text + IDLE : text);
    if (idles) await this.delayReport(last, loading ? LOADING_NUDGES : from.line / LINES_A_NUDGE);
    // An unclosed comment hides the marker. It hides the sleeping command too, so then the document finishes.
    const finished = this.connection.sendRequest('textDocument/waitForDiagnostics', {
      uri: URI,
      version: this.version,
    });
    await Promise.race([marked, finished]);
    if (!published) throw new Error('it sent no diagnostics');
    if (idles) this.idleTimer = setTimeout(() => this.send(last, '').catch(() => undefined), IDLE_MS).unref();
    return published;
  }

  dispose(): void {
    this.stopTimers();
    this.connection.dispose();
  }

  private stopTimers(): void {
    clearInterval(this.nudgeTimer);
    clearTimeout(this.idleTimer);
  }

  /** Returns once the command at `position` has been elaborated, which a hover waits for. */
  private async delayReport(position: Position, nudges: number): Promise<void> {
    const nudgeTimer = setInterval(() => {
      if (nudges-- > 0) this.send(this.end, '').catch(() => undefined);
    }, NUDGE_SHARE * this.reportDelay);
    this.nudgeTimer = nudgeTimer;
    const edits = this.edits;
    await this.connection
      .sendRequest('textDocument/hover', { textDocument: { uri: URI }, position })
      .catch(() => undefined);
    clearInterval(nudgeTimer);
    if (edits !== this.edits) throw new Error('it was interrupted');
  }

  private async send(from: Position, text: string): Promise<void> {
    const textDocument = { uri: URI, version: ++this.version };
    const contentChanges = [{ range: { start: from, end: this.end }, text }];
    this.end = advance(from, text);
    if (this.version > 1) {
      return this.connection.sendNotification('textDocument/didChange', { textDocument, contentChanges });
    }
    // A file worker never answers this, as the watchdog would have.
    this.connection.sendRequest('initialize', { capabilities: {} }).catch(() => undefined);
    await this.connection.sendNotification('textDocument/didOpen', {
      textDocument: { ...textDocument, languageId: 'lean4', text },
    });
  }
}
