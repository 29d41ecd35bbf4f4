const FENCE = /^(?<before>[^`]*?)(?<mark>`{3,}|(?<=^\s*)~{3,})[ \t]*(?<language>[\w+-]*)(?<after>.*)$/;
const OTHER_LANGUAGE = /^(?:bash|sh|shell|console|json|python|py|latex|tex|math|diff|toml|output|coq|haskell)$/i;
const THOUGHT_START = /<(?:think|thinking|reasoning|thought)>/i;
const THOUGHT_END = /<\/(?:think|thinking|reasoning|thought)>/i;
/** A sentence, in the first column, where Lean has only commands. */
const PROSE = /^(?:\*\*|#+ |[A-Z][a-z']*[,:]? (?:[a-z']+[,:]? )+.*[.:!]$|[A-Z][a-z ]*[.:!]$)/;

function fenced(text: string): string[] {
  const blocks: string[] = [];
  let open: { mark: string; lean: boolean; lines: string[] } | undefined;
  const close = (): void => {
    if (open?.lean) blocks.push(open.lines.join('\n'));
    open = undefined;
  };
  for (const line of text.split('\n')) {
    const fence = FENCE.exec(line)?.groups as Record<'before' | 'mark' | 'language' | 'after', string> | undefined;
    if (open && !fence?.mark.startsWith(open.mark)) open.lines.push(line);
    else if (fence) {
      const closes = open !== undefined && !/^lean/i.test(fence.language);
      open?.lines.push(fence.before);
      close();
      if (closes) continue;
      const isLabel = /^lean/i.test(fence.language) || fence.after.trim() === '';
      const [inline = '', ...rest] = ((isLabel ? '' : fence.language) + fence.after).split(fence.mark);
      open = { mark: fence.mark, lean: !OTHER_LANGUAGE.test(fence.language), lines: [inline.replace(/^ (?:4$)?/, '')] };
      if (rest.length > 0) close();
    }
  }
  close();
  return blocks;
}

function unfenced(text: string): string[] {
  const lines = text.replace(/<\/?(?:answer|code|lean4?|proof)>/gi, '').split('\n');
  const code = lines.filter((line) => !PROSE.test(line.trimEnd())).join('\n');
  const quoted = [...text.matchAll(/`([^`\n]+)`/g)].map((match) => match[1]!);
  return /^\s*(?:`[^`\n]+`\.?)?\s*$/.test(code) ? quoted.slice(-1) : [code];
}

/** The pieces of Lean in a reply, in order. Code in the model's reasoning counts only when its answer has none. */
export function codeBlocks(reply: string): string[] {
  const text = reply.replace(/\r\n?/g, '\n').replace(/^[\t ]+/gm, (margin) => margin.replaceAll('\t', '  '));
  const [answer = '', ...unfinished] = text.split(THOUGHT_END).at(-1)!.split(THOUGHT_START);
  const readers = [() => fenced(answer), () => unfenced(answer), () => fenced(unfinished.at(-1) ?? text)];
  for (const read of readers) {
    const blocks = read().filter((block) => block.trim() !== '');
    if (blocks.length > 0) return blocks;
  }
  return [];
}
