// D1 and KV for bare workerd: servers in this process, behind the runtime's own bindings.

import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { text } from "node:stream/consumers";

export interface Stub extends Disposable {
  address: string;
}

/** `answer` gives the body of the reply, or nothing for a 404. */
async function serve(answer: (request: IncomingMessage, body: string) => string | undefined): Promise<Stub> {
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const reply = answer(request, await text(request));
    response.writeHead(reply === undefined ? 404 : 200, { "content-length": Buffer.byteLength(reply ?? "") }).end(reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, [Symbol.dispose]: () => server.close().closeAllConnections() };
}

export function kvStub(): Promise<Stub> {
  const values = new Map<string, string>();
  return serve(({ method, url }, body) => {
    const [key] = url!.split("?");
    if (method === "GET") return values.get(key);
    values.set(key, body);
    return "";
  });
}

/** Runs single statements on the database in this file. */
export function d1Stub(file: string): Promise<Stub> {
  const database = new DatabaseSync(file);
  database.exec("PRAGMA synchronous = OFF");
  return serve((_, body) => {
    const { sql, params }: { sql: string; params: SQLInputValue[] } = JSON.parse(body);
    const rows = database.prepare(sql).all(Object.fromEntries(params.map((value, index) => [`?${index + 1}`, value])));
    return JSON.stringify([{ success: true, meta: {}, results: { columns: Object.keys(rows[0] ?? {}), rows: rows.map(Object.values) } }]);
  });
}
