// A JSON server on loopback, whose calls can be made to fail.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export type Reply = [status: number, body?: unknown];

export interface Route {
  name: string;
  /** Matches `METHOD /path`. Its group, if it has one, is the id. */
  pattern: RegExp;
  answer(id: string, body: any, query: URLSearchParams): Reply;
}

/** A status or a redirect, with the call not carried out; or the call carried out and its answer spoilt. */
export type Fault = 429 | 500 | "redirect" | "500 afterwards" | "no answer" | "malformed" | "as large as can be" | "too large";

export abstract class StandIn implements AsyncDisposable {
  /** The name of each call that has arrived. */
  readonly calls: string[] = [];
  /** Each is used up by the next call of that name. */
  readonly faults: [name: string, fault: Fault][] = [];
  readonly #server = createServer((request, response) => void this.#serve(request, response));

  protected abstract readonly routes: Route[];
  protected abstract readonly authorization: string;
  protected abstract error(status: number, message: string): Reply;

  get origin(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async listen(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close().closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = ([status, body]: Reply): void =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url!, this.origin);
    const [line, body] = [`${request.method} ${pathname}`, await text(request)];
    const route = this.routes.find(({ pattern }) => pattern.test(line));
    this.calls.push(route?.name ?? line);
    if (request.headers.authorization !== this.authorization) return send(this.error(401, "Wrong keys"));
    if (!request.headers["user-agent"]) return send(this.error(403, "Refused by a firewall"));
    if (!route) return send(this.error(400, "Unknown resource or action"));
    if (body && request.headers["content-type"] !== "application/json") return send(this.error(400, "Not JSON"));

    const index = this.faults.findIndex(([name]) => name === route.name);
    const fault = index < 0 ? undefined : this.faults.splice(index, 1)[0][1];
    if (typeof fault === "number") return send(this.error(fault, "Injected"));
    if (fault === "redirect") return void response.writeHead(307, { location: request.url }).end();
    const id = decodeURIComponent(route.pattern.exec(line)![1] ?? "");
    const reply = route.answer(id, body && JSON.parse(body), searchParams);
    if (fault === "500 afterwards") return send(this.error(500, "Injected"));
    if (fault === "malformed") return void response.writeHead(reply[0]).end("<html>");
    if (fault === "as large as can be" || fault === "too large") {
      const json = JSON.stringify(reply[1]);
      const padding = " ".repeat((1 << 20) - Buffer.byteLength(json) + Number(fault === "too large"));
      return void response.writeHead(reply[0]).end(json + padding);
    }
    if (fault !== "no answer") send(reply);
  }
}
