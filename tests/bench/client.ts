// A light MCP client, so that the machine's time goes to the server.

import assert from "node:assert/strict";
import { Agent, request, type OutgoingHttpHeaders } from "node:http";
import { json } from "node:stream/consumers";

export type Side = "ours" | "peer";

export interface Call {
  tool: string;
  args: object;
  /** Throws if the answer is wrong. */
  check?: (answer: any, side: Side) => void;
}

const CONNECTIONS = 16;
const STATELESS_META = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientInfo": { name: "bench", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
};

export class Client {
  readonly #origin: string;
  readonly #headers: OutgoingHttpHeaders;
  readonly #agent = new Agent({ keepAlive: true });
  #calls = 0;

  constructor(origin: string, headers: OutgoingHttpHeaders = {}) {
    this.#origin = origin;
    this.#headers = headers;
  }

  /** Speaks the two eras of the protocol in turn. */
  async call<Result = any>(name: string, args: object = {}): Promise<Result> {
    const id = this.#calls++;
    const isStateless = id % 2 === 1;
    const params = { name, arguments: args, _meta: isStateless ? STATELESS_META : undefined };
    const headers = isStateless
      ? { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": name }
      : { "mcp-protocol-version": "2025-11-25" };
    const reply = await this.send("/mcp", JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params }), headers);
    if (!reply.result?.structuredContent) assert.fail(`${name} failed: ${JSON.stringify(reply)}`);
    return reply.result.structuredContent;
  }

  /** A POST if there is a body, or else a GET. */
  send(path: string, body?: string, more: OutgoingHttpHeaders = {}): Promise<any> {
    const usual = { accept: "application/json, text/event-stream", "content-type": "application/json", "cf-connecting-ip": "192.0.2.1" };
    const options = { method: body ? "POST" : "GET", agent: this.#agent, headers: { ...usual, ...this.#headers, ...more } };
    return new Promise((resolve, reject) => {
      const sent = request(this.#origin + path, options, (response) => resolve(json(response)));
      // workerd closes a connection that has been idle, as one is while the other side has its turn.
      sent.on("error", (error) => (sent.reusedSocket ? resolve(this.send(path, body, more)) : reject(error))).end(body);
    });
  }

  /** Makes the calls over several connections, and checks each answer. */
  async run(calls: Call[], side: Side = "ours"): Promise<void> {
    const queue = calls.values();
    const work = async (): Promise<void> => {
      for (const { tool, args, check } of queue) {
        const answer = await this.call(tool, args);
        check?.(answer, side);
      }
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, work));
  }

  close(): void {
    this.#agent.destroy();
  }
}
