// Runs a side's gateway and its Durable Object in one workerd, so that the process's CPU time is theirs.

import { cpSync, globSync } from "node:fs";
import { basename, join } from "node:path";
import { convertV4MiniflareOptions, Miniflare, type V4WorkerOptions } from "miniflare";
import { folderWith, write } from "../../support/index.ts";
import { newestWorkerd, RATE_EXTENSION, startWorkerd } from "../runtime.ts";
import type { Side } from "./sides.ts";
import { d1Stub, kvStub } from "./stubs.ts";

export interface Started extends AsyncDisposable {
  origin: string;
  pid: number;
}

function copyOf(storage: string): string {
  const copy = folderWith();
  cpSync(storage, copy, { recursive: true });
  return copy;
}

/** As `wrangler dev` runs them, with the simulators of D1 and KV in the same process. */
export async function endToEnd({ gateway, tenant, storage }: Side): Promise<Started> {
  const options = { host: "127.0.0.1", cf: false, telemetry: { enabled: false }, handleStructuredLogs: () => {} };
  const runtime = new Miniflare(convertV4MiniflareOptions({ ...options, resourcePersistencePath: copyOf(storage), workers: [gateway, tenant] }));
  return { origin: (await runtime.ready).origin, pid: newestWorkerd(), [Symbol.asyncDispose]: () => runtime.dispose() };
}

/** Bare workerd. The Object's SQLite is the runtime's own, on disk. D1, KV and the rate limiter are stubs. */
export async function bare({ gateway, tenant, storage }: Side): Promise<Started> {
  const folder = copyOf(storage);
  const [database] = globSync("d1/*/*.sqlite", { cwd: folder, exclude: ["**/metadata.sqlite"] });
  const [d1, kv] = [await d1Stub(join(folder, database)), await kvStub()];
  const [[binding, { className }]] = Object.entries(gateway.durableObjects as Record<string, { className: string }>);
  const toObject = `(name = "${binding}", durableObjectNamespace = (className = "${className}", serviceName = "tenant"))`;
  // Miniflare's key for the class, which names its folder and its Objects.
  const objects = `durableObjectNamespaces = [(className = "${className}", uniqueKey = "${tenant.name}-${className}", enableSql = true)]`;
  const config = `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "gateway", worker = (${describe(gateway, folder, [toObject])})),
        (name = "tenant", worker = (${describe(tenant, folder, [])}, ${objects}, durableObjectStorage = (localDisk = "objects"))),
        (name = "objects", disk = (path = ${JSON.stringify(join(folder, "do"))}, writable = true)),
        (name = "d1", external = (address = "${d1.address}", http = ())),
        (name = "kv", external = (address = "${kv.address}", http = ()))],
      sockets = [(name = "http", address = "127.0.0.1:0", service = "gateway")],
      ${RATE_EXTENSION});`;
  write(folder, { "config.capnp": config });
  const workerd = await startWorkerd(join(folder, "config.capnp"));
  const stop = async (): Promise<void> => {
    await workerd[Symbol.asyncDispose]();
    for (const stub of [d1, kv]) stub[Symbol.dispose]();
  };
  return { ...workerd, [Symbol.asyncDispose]: stop };
}

/** A Worker in workerd's configuration, whose modules it copies into the folder. */
function describe(worker: V4WorkerOptions, folder: string, more: string[]): string {
  const modules = (worker as { modules: { type: string; path: string }[] }).modules.map(({ type, path }) => {
    const copy = join(worker.name!, basename(path));
    cpSync(path, join(folder, copy));
    return `(name = "${basename(path)}", ${type === "ESModule" ? "esModule" : "wasm"} = embed "${copy}")`;
  });
  const d1 = `wrapped = (moduleName = "cloudflare-internal:d1-api", innerBindings = [(name = "fetcher", service = "d1")])`;
  const bindings = [
    ...Object.entries(worker.bindings ?? {}).map(([name, value]) => `(name = "${name}", text = ${JSON.stringify(value)})`),
    ...Object.keys(worker.d1Databases ?? {}).map((name) => `(name = "${name}", ${d1})`),
    ...Object.keys(worker.kvNamespaces ?? {}).map((name) => `(name = "${name}", kvNamespace = "kv")`),
    ...Object.keys(worker.ratelimits ?? {}).map((name) => `(name = "${name}", wrapped = (moduleName = "bench:rate"))`),
    ...more,
  ];
  const compatibility = `compatibilityDate = "${worker.compatibilityDate}", compatibilityFlags = ${JSON.stringify(worker.compatibilityFlags)}`;
  return `modules = [${modules.join(", ")}], ${compatibility}, bindings = [${bindings.join(", ")}]`;
}
