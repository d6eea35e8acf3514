// Puts the wrappers of this folder around the built Workers.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Response, type Request, type V4WorkerOptions } from "miniflare";

export interface Fault {
  /** `Object` strikes inside the tenant, and `call` on the way there or back. */
  part: "D1" | "call" | "Object" | "KV";
  /** `abort` resets the Object. `drop` reports a write to KV as done, which KV never does. */
  kind: "fail" | "delay" | "abort" | "drop";
  when: "before" | "after";
  milliseconds: number;
}

/** A deletion has an empty value. */
export type KvWatcher = (key: string, value: Buffer) => Fault | void;

/** The first file is the main module. */
function wrapped(worker: V4WorkerOptions, files: string[]): V4WorkerOptions {
  const { modulesRoot, modules } = worker as { modulesRoot: string; modules: object[] };
  const wrappers = [...files, "suffer.js"].map((file) => ({
    type: "ESModule",
    path: join(modulesRoot, file),
    contents: readFileSync(join(import.meta.dirname, file), "utf8"),
  }));
  return { ...worker, modules: [...wrappers, ...modules] } as V4WorkerOptions;
}

export function faultyGateway(gateway: V4WorkerOptions): V4WorkerOptions {
  return wrapped(gateway, ["saboteur.js", "gateway.js"]);
}

export function faultyTenant(tenant: V4WorkerOptions, watcher?: KvWatcher): V4WorkerOptions {
  const KV_WATCHER = async (request: Request): Promise<Response> => {
    const key = new URL(request.url).searchParams.get("key")!;
    return Response.json(watcher?.(key, Buffer.from(await request.arrayBuffer())) ?? null);
  };
  return { ...wrapped(tenant, ["tenant.js"]), serviceBindings: watcher && { KV_WATCHER } } as V4WorkerOptions;
}
