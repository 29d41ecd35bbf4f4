import { createServer } from 'node:http';
import fc from 'fast-check';
import { httpClient } from '../../src/tools/http.js';
import { proxyFor, proxyVariables } from '../../src/tools/proxy.js';
import { proxyServer } from '../support/proxyServer.js';

const server = createServer((request, response) => response.end(request.url));
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
const direct = `127.0.0.1:${server.address().port}`;
const proxy = await proxyServer(`http://${direct}`);
beforeEach(() => (proxy.seen.length = 0));
afterAll(() => [server.close().closeAllConnections(), proxy.close()]);

test('plain requests are forwarded, and secure ones tunnelled, with the login', async () => {
  const withLogin = proxy.url.replace('//', '//me:p%40ss@');
  const send = httpClient({ HTTP_PROXY: withLogin, https_proxy: withLogin });
  expect(await (await send(`http://${direct}/a?b`)).text()).toBe('/a?b');
  await expect(send(`https://${direct}/`)).rejects.toThrow();
  const login = `Basic ${btoa('me:p@ss')}`;
  expect(proxy.seen).toEqual([
    { method: 'GET', url: `http://${direct}/a?b`, login },
    { method: 'CONNECT', url: direct, login },
  ]);
});

test('a host in NO_PROXY is reached directly', async () => {
  const send = httpClient({ HTTP_PROXY: proxy.url, NO_PROXY: 'a.test, 127.0.0.1' });
  expect([await (await send(`http://${direct}/`)).text(), proxy.seen]).toEqual(['/', []]);
});

test.each([
  ['https://a.test', { HTTPS_PROXY: 'p.test:3128' }, 'http://p.test:3128/'],
  ['https://a.test', { HTTP_PROXY: 'p.test' }, undefined],
  ['http://a.test', { http_proxy: 'lower.test', HTTP_PROXY: 'upper.test' }, 'http://lower.test/'],
  ['http://localhost:11434', { HTTP_PROXY: 'p.test' }, undefined],
  ['https://a.test', { HTTPS_PROXY: 'p.test', NO_PROXY: '*' }, undefined],
  ['https://a.test', { HTTPS_PROXY: 'p.test', NO_PROXY: 'A.test:443' }, undefined],
  ['https://a.test', { HTTPS_PROXY: 'p.test', NO_PROXY: 'a.test:80,' }, 'http://p.test/'],
  ['https://[fd00::1]', { HTTPS_PROXY: 'p.test', NO_PROXY: 'fd00::1' }, undefined],
])('%s with %j goes through %s', (url, env, expected) => expect(proxyFor(new URL(url), env)?.href).toBe(expected));

test('an entry of NO_PROXY covers its subdomains, and no other host that ends like it', () => {
  const label = fc.stringMatching(/^[a-w]{1,6}$/);
  const property = fc.property(label, label, fc.constantFrom('', '.', '*.'), (first, domain, wildcard) => {
    const env = { HTTPS_PROXY: 'p.test', NO_PROXY: `${wildcard}${domain}.test` };
    const isProxied = (host) => proxyFor(new URL(`https://${host}.test`), env) !== undefined;
    expect([domain, `${first}.${domain}`, first + domain].map(isProxied)).toEqual([false, false, true]);
  });
  fc.assert(property, { seed: 1 });
});

test('a proxy that is not HTTP is refused by name, without its password', () => {
  const find = () => proxyFor(new URL('https://a.test'), { HTTPS_PROXY: 'socks5://me:secret@p.test' });
  expect(find).toThrow(/^HTTPS_PROXY is not the address of an HTTP proxy\. Give one such as \S+$/);
});

test('child processes get each variable under both spellings', () => {
  expect(proxyVariables({ HTTP_PROXY: 'p', no_proxy: 'n', KEY: 'k' })).toEqual({
    HTTP_PROXY: 'p',
    http_proxy: 'p',
    NO_PROXY: 'n',
    no_proxy: 'n',
  });
});
