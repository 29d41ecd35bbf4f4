import { readFile } from 'node:fs/promises';
import { ignoring } from '../../src/core/errors.js';

test('only the errors that are named are ignored', async () => {
  await expect(readFile('no such file').catch(ignoring('ENOENT'))).resolves.toBeUndefined();
  await expect(readFile('.').catch(ignoring('ENOENT'))).rejects.toThrow(/EISDIR/);
  await expect(Promise.reject(new TypeError('A bug.')).catch(ignoring('ENOENT'))).rejects.toThrow('A bug.');
});
