export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, Math.max(0, limit - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Takes each item in turn that still fits in `room` characters, with a blank line after it. */
export function takeWithin<T>(items: readonly T[], room: number, textOf: (item: T) => string = String): T[] {
  let left = room;
  return items.filter((item) => {
    const size = textOf(item).length + 2;
    if (size > left) return false;
    left -= size;
    return true;
  });
}

/** A heading and its text, or nothing when there is no text. */
export function section(title: string, text: string): string {
  return text === '' ? '' : `## ${title}\n${text}`;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
