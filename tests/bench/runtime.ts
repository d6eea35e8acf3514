// Runs one Worker in a workerd of its own, so that the process's CPU time is that Worker's.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { convertV4MiniflareOptions, Miniflare, type V4WorkerOptions } from "miniflare";
import { workerOptions } from "../../cli/stack/workers.ts";
import { folderWith, ROOT, write } from "../support/index.ts";
import { Client } from "./client.ts";
import { UNLIMITED } from "./site.ts";

/** The module `bench:rate`, a rate limiter that admits everything. */
export const RATE_EXTENSION = `extensions = [(modules = [(name = "bench:rate", internal = true,
  esModule = "export default () => ({ limit: async () => ({ success: true }) })")])]`;

/** A bundled Worker, whose main module is index.js, and what is in its KV. */
export interface Deployment {
  folder: string;
  values: Map<string, Buffer>;
}

export interface Running extends AsyncDisposable {
  client: Client;
  pid: number;
}

/** Starts a new isolate each time that it is called. */
export type Starter = () => Promise<Running>;

const HAS_CPU_CLOCK = existsSync("/proc/self/schedstat");
export const TIME_UNIT = HAS_CPU_CLOCK ? "µs CPU" : "µs elapsed";

/** The CPU time of all a process's threads. Only Linux tells it finely enough; elsewhere this is the time of day. */
export function microseconds(pid: number): number {
  if (!HAS_CPU_CLOCK) return performance.now() * 1000;
  const spent = (thread: string): number => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"));
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + spent(thread), 0) / 1000;
}

/** The workerd that Miniflare started last. */
export function newestWorkerd(): number {
  if (!HAS_CPU_CLOCK) return 0;
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
  return Number(children.findLast((pid) => readFileSync(`/proc/${pid}/comm`, "utf8").startsWith("workerd")));
}

function modulesOf(folder: string): string[] {
  const others = readdirSync(folder).filter((file) => file !== "index.js" && /\.(js|wasm)$/.test(file));
  return ["index.js", ...others];
}

/** Miniflare's options for the Worker in this folder. */
export function scriptIn(folder: string): Partial<V4WorkerOptions> {
  const modules = modulesOf(folder).map((file) => ({ type: file.endsWith(".js") ? "ESModule" : "CompiledWasm", path: join(folder, file) }));
  return { modulesRoot: folder, modules } as Partial<V4WorkerOptions>;
}

/** Bare workerd. KV is the runtime's own binding to a server in this process, and the limiter always says yes. */
export async function bare({ folder, values }: Deployment, logs: string[] = []): Promise<Starter> {
  const kv = createServer((request, response) => {
    const value = values.get(decodeURIComponent(request.url!.slice(1).split("?")[0]));
    response.writeHead(value ? 200 : 404, { "content-length": value?.length ?? 0 }).end(value);
  });
  await once(kv.listen(0, "127.0.0.1").unref(), "listening");
  kv.on("connection", (socket) => socket.unref());
  const copy = folderWith();
  cpSync(folder, copy, { recursive: true });
  const modules = modulesOf(folder).map((file) => `(name = "${file}", ${file.endsWith(".js") ? "esModule" : "wasm"} = embed "${file}")`);
  const config = `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (
          modules = [${modules.join(", ")}],
          compatibilityDate = "${workerOptions("public", {}).compatibilityDate}",
          bindings = [(name = "PUBLIC_CONTENT", kvNamespace = "kv"), (name = "PUBLIC_RATE", wrapped = (moduleName = "bench:rate"))])),
        (name = "kv", external = (address = "127.0.0.1:${(kv.address() as AddressInfo).port}", http = ()))],
      sockets = [(name = "http", address = "127.0.0.1:0", service = "main")],
      ${RATE_EXTENSION});`;
  write(copy, { "config.capnp": config });
  return async () => {
    const workerd = await startWorkerd(join(copy, "config.capnp"), logs);
    const client = new Client(workerd.origin);
    const stop = async (): Promise<void> => {
      client.close();
      await workerd[Symbol.asyncDispose]();
    };
    return { client, pid: workerd.pid, [Symbol.asyncDispose]: stop };
  };
}

export async function startWorkerd(config: string, logs: string[] = []): Promise<{ origin: string; pid: number } & AsyncDisposable> {
  const args = ["serve", config, "--control-fd=3"];
  const child = spawn(join(ROOT, "node_modules/workerd/bin/workerd"), args, { stdio: ["ignore", "pipe", "inherit", "pipe"] });
  child.stdout!.on("data", (lines: Buffer) => logs.push(lines.toString()));
  const [listening] = await once(child.stdio[3] as Readable, "data");
  const stop = async (): Promise<void> => {
    child.kill("SIGKILL");
    await once(child, "exit");
  };
  return { origin: `http://127.0.0.1:${JSON.parse(listening).port}`, pid: child.pid!, [Symbol.asyncDispose]: stop };
}

/** As `wrangler dev` runs it, with the simulators of KV and of the rate limiter in the same process. */
export async function endToEnd({ folder, values }: Deployment): Promise<Starter> {
  const worker = { ...workerOptions("public", {}), ...scriptIn(folder), ratelimits: UNLIMITED } as V4WorkerOptions;
  const options = { host: "127.0.0.1", cf: false, telemetry: { enabled: false }, resourcePersistencePath: folderWith(), workers: [worker] };
  const filling = new Miniflare(convertV4MiniflareOptions(options));
  const kv = await filling.getKVNamespace("PUBLIC_CONTENT");
  const entries = values.entries();
  await Promise.all(Array.from({ length: 8 }, async () => {
    for (const [key, value] of entries) await kv.put(key, new Uint8Array(value));
  }));
  await filling.dispose();
  return async () => {
    const runtime = new Miniflare(convertV4MiniflareOptions(options));
    const client = new Client((await runtime.ready).origin);
    const stop = async (): Promise<void> => {
      client.close();
      await runtime.dispose();
    };
    return { client, pid: newestWorkerd(), [Symbol.asyncDispose]: stop };
  };
}
