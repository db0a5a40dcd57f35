// The least that Node can do: bytes in, bytes out, nothing read.
import { createServer } from 'node:http';
import { Pool } from 'undici';

const pool = new Pool(process.env.AGENT);

createServer({ keepAliveTimeout: 600_000 }, (req, res) => {
  const headers = { 'content-type': req.headers['content-type'], 'content-length': req.headers['content-length'] };
  pool.dispatch(
    { path: '/', method: req.method, headers, body: req.method === 'POST' ? req : null },
    {
      onRequestStart: (controller) =>
        res.on('close', () => res.writableFinished || controller.abort(new Error('left'))),
      onResponseStart: (_controller, status, given) => res.writeHead(status, given),
      onResponseData: (_controller, chunk) => res.write(chunk),
      onResponseEnd: () => res.end(),
      onResponseError: () => res.destroy(),
    },
  );
}).listen({ port: process.env.PORT, host: '127.0.0.1', backlog: 4096 });
