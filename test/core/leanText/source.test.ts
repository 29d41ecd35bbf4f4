import fc from 'fast-check';
import { UsageError } from '../../../src/core/errors.js';
import { decode, editRaw, MAX_SOURCE_BYTES, normalise } from '../../../src/core/leanText/source.js';
import { applyEdits } from '../../../src/core/leanText/text.js';

const text = fc.array(fc.constantFrom('a', ' ', '𝔸', 'é', '\n'), { maxLength: 30 });

test('an edit means the same in a file as it was saved, and keeps its line ends and byte order mark', () => {
  const file = fc.record({ parts: fc.array(fc.tuple(text, text, text)), crlf: fc.boolean(), bom: fc.boolean() });
  fc.assert(
    fc.property(file, ({ parts, crlf, bom }) => {
      const saved = (plain) => (bom ? '\uFEFF' : '') + (crlf ? plain.replaceAll('\n', '\r\n') : plain);
      let plain = 'first\n';
      const edits = parts.map(([kept, old, replacement]) => {
        const start = plain.length + kept.join('').length;
        plain += kept.join('') + old.join('');
        return { start, end: plain.length, text: replacement.join('') };
      });
      expect(normalise(decode(Buffer.from(saved(plain)), 'A.lean'))).toBe(plain);
      expect(editRaw(saved(plain), edits)).toBe(saved(applyEdits(plain, edits)));
    }),
    { seed: 1 },
  );
});

test('in a file with mixed line ends, new lines follow the line that they are put into', () => {
  const edits = [0, 2].map((start) => ({ start, end: start + 1, text: '1\n2' }));
  expect(editRaw('a\r\nb\nc\r\n', edits)).toBe('1\r\n2\r\n1\n2\nc\r\n');
});

test('text that is not UTF-8, or is too long, is refused by name', () => {
  expect(() => decode(Buffer.from('é', 'latin1'), 'A.lean')).toThrow(/A\.lean is not UTF-8/);
  expect(() => decode(Buffer.alloc(MAX_SOURCE_BYTES + 1), 'A.lean')).toThrow(UsageError);
});
