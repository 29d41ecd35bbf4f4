import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import which from 'which';
import { parseAddress } from '../../src/remote/address.js';
import { githubServer, TOKEN } from '../support/githubServer.js';
import { git } from '../support/gitRemote.js';
import { proxyServer } from '../support/proxyServer.js';
import { scratch } from '../support/scratch.js';
import { newRemote, pod } from './support.js';

const write = ({ store }, text) => store.write('Write', async (draft) => draft.write('README.md', text));

test('one repository has one name, however it is reached', () => {
  const urls = [
    'git@GitHub.com:Owner/Queue.git',
    'ssh://git@github.com:22/owner/queue',
    'https://me:pw@github.com/owner/queue.git/',
  ];
  expect(urls.map((url) => parseAddress(url, '/').name)).toEqual(urls.map(() => 'github.com/owner/queue'));
  for (const text of [
    'ext::sh -c id',
    '-oProxyCommand=x:y',
    'ftp://host/queue',
    'me:pw@host/queue',
    'https://host/q?token=1',
  ]) {
    expect(parseAddress(text, '/')).toBeUndefined();
  }
});

test('any password is taken out of a URL whole', () => {
  const property = fc.property(fc.string({ minLength: 1, unit: 'grapheme' }), (password) => {
    expect(parseAddress(`https://me:${encodeURIComponent(password)}@example.org/queue.git`, '/')).toEqual({
      url: 'https://example.org/queue.git',
      name: 'example.org/queue',
      host: 'example.org',
      login: { user: 'me', password },
    });
  });
  fc.assert(property, { seed: 7 });
});

test.each(['the URL', 'GITHUB_TOKEN'])(
  'a token in %s reaches the server, and no argument, file or error',
  async (place) => {
    const remote = newRemote();
    const hub = await githubServer(remote);
    const home = scratch({ '.gitconfig': '[credential]\n\thelper = store\n' });
    const logging = `#!/bin/sh\necho "$@" >> "$HOME/arguments"\nexec "${await which('git')}" "$@"\n`;
    writeFileSync(join(home, 'git'), logging, { mode: 0o755 });
    const url = `${hub.url}/owner/queue.git`;
    const given =
      place === 'the URL'
        ? { UNSORRY_REMOTE: url.replace('//', `//me:${TOKEN}@`) }
        : { ...hub.env, UNSORRY_REMOTE: url };
    const ours = await pod(remote, {
      HOME: home,
      PATH: `${home}:${process.env.PATH}`,
      GIT_TRACE: join(home, 'trace'),
      ...given,
    });
    await write(ours, 'Pushed');
    expect(remote.read('README.md')).toBe('Pushed');
    remote.onPush(`echo ${TOKEN} may not push >&2; exit 1`);
    await expect(write(ours, 'Refused')).rejects.toThrow('[redacted] may not push');
    expect(readFileSync(join(home, 'arguments'), 'utf8')).toContain(`-- ${url}`);
    expect(await execa('grep', ['-rl', TOKEN, home, ours.root], { reject: false })).toMatchObject({
      exitCode: 1,
      stdout: '',
    });
  },
);

test("GITHUB_TOKEN is not offered to another host, where the operator's own helper works", async () => {
  const remote = newRemote();
  const hub = await githubServer(remote);
  const variables = { ...hub.env, UNSORRY_REMOTE: `${hub.url.replace('127.0.0.1', 'localhost')}/owner/queue.git` };
  await expect(pod(remote, variables)).rejects.toThrow(/could not read Username/);
  const HOME = scratch({ '.gitconfig': `[credential]\n\thelper = "!echo username=me; echo password=${TOKEN}; :"\n` });
  await write(await pod(remote, { ...variables, HOME }), 'Pushed');
  expect(remote.read('README.md')).toBe('Pushed');
});

test("the clone's own ssh command is used", async () => {
  const remote = newRemote();
  const root = remote.clone();
  const ssh = join(scratch(), 'stand-in');
  writeFileSync(ssh, '#!/bin/sh\nexec sh -c "$2"\n', { mode: 0o755 });
  git(root, 'config', 'core.sshCommand', ssh);
  git(root, 'config', 'ssh.variant', 'simple');
  git(root, 'remote', 'set-url', 'origin', `git@queue.invalid:${remote.path}`);
  await write(await pod(remote, {}, root), 'Pushed');
  expect(remote.read('README.md')).toBe('Pushed');
});

test('git and the API are both reached through HTTP_PROXY', async () => {
  const remote = newRemote();
  const hub = await githubServer(remote);
  const proxy = await proxyServer(hub.url);
  const variables = { UNSORRY_REMOTE: `${hub.url}/owner/queue.git`, UNSORRY_LAND: 'pull-request' };
  const ours = await pod(remote, { ...hub.env, ...variables, HTTP_PROXY: proxy.url });
  await write(ours, 'Proxied').finally(proxy.close);
  expect(remote.read('README.md')).toBe('Proxied');
  const paths = proxy.seen.map(({ url }) => new URL(url).pathname);
  expect(paths).toEqual(expect.arrayContaining(['/owner/queue.git/git-receive-pack', '/repos/owner/queue/pulls']));
});
