import { createServer, request } from 'node:http';

/** An HTTP proxy on loopback. It sends every plain request to the given local port, and refuses every tunnel. */
export async function proxyServer(upstream) {
  const seen = [];
  const server = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    seen.push({ method, url, login: headers['proxy-authorization'] });
    const { pathname, search } = new URL(url);
    const options = { host: '127.0.0.1', port: new URL(upstream).port, method, path: pathname + search, headers };
    incoming.pipe(request(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))));
  });
  server.on('connect', ({ method, url, headers }, socket) => {
    seen.push({ method, url, login: headers['proxy-authorization'] });
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, seen, close: () => server.close().closeAllConnections() };
}
