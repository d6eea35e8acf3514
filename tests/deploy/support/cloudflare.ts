// A stand-in for Cloudflare's API on loopback, and `pressgate deploy` with the real wrangler aimed at it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { folderWith, pressgate, type Finished } from "../../support/index.ts";
import { Account, Refusal } from "./account.ts";
import { routesOf } from "./routes.ts";

const ACCOUNT_ID = "0".repeat(32);
const TOKEN = "stand-in-token";
const COMPILE_CACHE = folderWith();

export class Cloudflare extends Account implements AsyncDisposable {
  /** Where the binding files go, unless a run says otherwise. */
  readonly dir = folderWith();
  /** wrangler's home, with its logs. Its cache says that it is up to date, so it asks no registry. */
  readonly home = folderWith({
    "update-check/wrangler-latest.json": JSON.stringify({ latest: null, lastUpdate: Date.now() }),
  });
  /** Each call that was carried out, as its method and its path below the account. */
  readonly calls: string[] = [];
  /** Calls that get an error: in place of being carried out, or after it, as when an answer is lost. */
  failing?: { call: RegExp; when: "before" | "after" };

  readonly #routes = Object.entries(routesOf(this));
  readonly #strays: string[] = [];
  readonly #server = createServer(async (request, response) => {
    const answer = await this.#answer(request).then(
      (result = {}) => ({ status: 200, success: true, errors: [], messages: [], result }),
      ({ status = 400, code, message }: Refusal) => ({ status, success: false, errors: [{ code, message }] }),
    );
    response.writeHead(answer.status, { "content-type": "application/json" }).end(JSON.stringify(answer));
  }).on("connect", (request, socket) => {
    this.#strays.push(`CONNECT ${request.url}`);
    socket.destroy();
  });

  static async start(): Promise<Cloudflare> {
    const cloudflare = new Cloudflare();
    await once(cloudflare.#server.listen(0, "127.0.0.1"), "listening");
    return cloudflare;
  }

  async run(args: string[], env: Record<string, string> = {}, dir: string = this.dir): Promise<Finished> {
    const origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    const finished = await pressgate(["deploy", "--dir", dir, ...args], {
      env: {
        CLOUDFLARE_API_BASE_URL: origin,
        CLOUDFLARE_ACCOUNT_ID: ACCOUNT_ID,
        CLOUDFLARE_API_TOKEN: TOKEN,
        // A call to any other host comes here too, and goes no further.
        ...Object.fromEntries(["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"].map((it) => [it, origin])),
        ...Object.fromEntries(["no_proxy", "NO_PROXY"].map((it) => [it, "127.0.0.1"])),
        ...Object.fromEntries(["HOME", "XDG_CONFIG_HOME", "TMPDIR", "PRESSGATE_HOME"].map((it) => [it, this.home])),
        NODE_COMPILE_CACHE: COMPILE_CACHE,
        ...env,
      },
    });
    assert.deepEqual(this.#strays, [], "wrangler called what the stand-in lacks");
    return finished;
  }

  file(name: string, environment: string = "production"): string {
    return join(this.dir, environment, `${name}.wrangler.toml`);
  }

  async #answer(incoming: IncomingMessage): Promise<unknown> {
    const { method, headers, url } = incoming;
    const body = method === "GET" ? undefined : await buffer(incoming);
    const request = new Request(`http://127.0.0.1${url}`, { method, headers: headers as Record<string, string>, body });
    const call = `${method} ${new URL(request.url).pathname.replace(`/accounts/${ACCOUNT_ID}`, "")}`;
    assert.equal(headers.authorization, `Bearer ${TOKEN}`);
    for (const [route, handle] of this.#routes) {
      const parts = new RegExp(`^${route.replaceAll("*", "([^/]+)")}$`).exec(call)?.slice(1);
      if (!parts) continue;
      const failure = this.failing?.call.test(call) ? this.failing.when : undefined;
      const result = failure === "before" ? undefined : await handle(request, ...parts);
      if (failure !== "before") this.calls.push(call);
      if (failure) throw new Refusal(400, 10013, "the stand-in was told to fail");
      return result;
    }
    this.#strays.push(call);
    throw new Refusal(404, 7003, "no such route");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close().closeAllConnections();
  }
}

export function variables(values: Record<string, string>): string[] {
  return Object.entries(values).flatMap(([name, value]) => ["--var", `${name}=${value}`]);
}
