import { openRepo } from '../../src/git/index.js';

const repos = [];
afterAll(() => Promise.all(repos.map((repo) => repo.close())));

/** A store over a real repository, with no board. It is closed after the test file. */
export async function testStore(stateDir) {
  const repo = await openRepo(stateDir, console.error);
  repos.push(repo);
  return {
    repo,
    head: async () => repo.tree(await repo.head()),
    async write(message, change) {
      for (;;) {
        const draft = repo.draft(await repo.head());
        const value = await change(draft);
        if ((await repo.commit(draft, message)).kind !== 'raced') return value;
      }
    },
  };
}
