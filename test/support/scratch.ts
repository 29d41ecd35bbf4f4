import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const checkout = fileURLToPath(new URL('../..', import.meta.url));
export const fixtures = join(checkout, 'test/fixtures');

/** Other people's data, which is not part of this repository. Tests that need it are skipped where it is absent. */
export const publicData = process.env.UNSORRY_TEST_DATA ?? join(checkout, '../shared/data');
export const describeWithPublicData = existsSync(publicData) ? describe : describe.skip;

const folders = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 3 })));

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** A new folder with these files in it, which is removed after the test file. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'unsorry-test-')));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}
