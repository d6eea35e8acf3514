// Watches a Worker's memory: its wasm from inside it, and its JavaScript heap through the inspector.

import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { V4WorkerOptions } from "miniflare";
import { scriptName, type WorkerName } from "../../cli/stack/workers.ts";
import { folderWith, ROOT, write } from "../support/index.ts";
import { scriptIn } from "./runtime.ts";

// A wasm memory never shrinks, so its size is its peak.
const METER = `const { Instance } = WebAssembly;
let memory, logged;
WebAssembly.Instance = function (...args) {
  const instance = new Instance(...args);
  memory = instance.exports.memory;
  return instance;
};
export function report() {
  if (memory.buffer.byteLength !== logged) console.log("wasm bytes of NAME " + (logged = memory.buffer.byteLength));
}`;

const TENANT = `import { report } from "./meter.js";
import { TenantWorkspace } from "./worker.js";
class Metered {
  constructor(state, env) { this.object = new TenantWorkspace(state, env); }
  fetch(request) { return this.object.fetch(request).finally(report); }
  alarm(info) { return this.object.alarm(info).finally(report); }
}
export { Metered as TenantWorkspace };
export { default } from "./worker.js";`;

const GATEWAY = `import { report } from "./meter.js";
import Worker from "./worker.js";
export default { fetch: (request, env, context) => Worker.fetch(request, env, context).finally(report) };`;

/** A copy of a built Worker that logs the size of its wasm memory whenever that grows. */
export function metered(name: WorkerName): string {
  const [build, folder] = [join(ROOT, `${name}-worker/build`), folderWith()];
  cpSync(build, folder, { recursive: true });
  cpSync(join(build, "index.js"), join(folder, "worker.js"));
  write(folder, { "meter.js": METER.replace("NAME", name), "index.js": name === "tenant" ? TENANT : GATEWAY });
  return folder;
}

export function withMeters(workers: Record<WorkerName, V4WorkerOptions>): V4WorkerOptions[] {
  return Object.entries(workers).map(([name, worker]) => ({ ...worker, ...scriptIn(metered(name as WorkerName)) }) as V4WorkerOptions);
}

export function wasmMegabytes(logs: string[], name: WorkerName): number {
  const sizes = Array.from(logs.join("\n").matchAll(new RegExp(`wasm bytes of ${name} (\\d+)`, "g")), ([, bytes]) => Number(bytes));
  if (sizes.length === 0) throw new Error(`the ${name} Worker logged no size`);
  return Math.max(...sizes) / 1e6;
}

interface HeapUsage {
  /** With what has yet to be collected. */
  usedSize: number;
  embedderHeapUsedSize: number;
  /** Array buffers, but not the wasm memory. */
  backingStorageSize: number;
}

const SAMPLE_MS = 5;

/** The most that a Worker holds outside its wasm memory during the work. The inspector answers only between the Worker's turns. */
export async function heapMegabytes(inspectorPort: number, name: WorkerName, work: Promise<unknown>): Promise<number> {
  const socket = new WebSocket(`ws://127.0.0.1:${inspectorPort}/core:user:${scriptName(name)}`);
  await once(socket, "open");
  let [peak, isDone] = [0, false];
  const watch = async (): Promise<void> => {
    for (let id = 0, isLast = false; !isLast; id++) {
      isLast = isDone;
      socket.send(JSON.stringify({ id, method: "Runtime.getHeapUsage" }));
      let reply: { id?: number; result: HeapUsage };
      do reply = JSON.parse((await once(socket, "message"))[0].data);
      while (reply.id !== id);
      peak = Math.max(peak, reply.result.usedSize + reply.result.embedderHeapUsedSize + reply.result.backingStorageSize);
      await sleep(SAMPLE_MS);
    }
  };
  await Promise.all([watch(), work.finally(() => (isDone = true))]).finally(() => socket.close());
  return peak / 1e6;
}

/** The memory that a process holds, apart from its program's own pages. Linux only. */
export function residentMegabytes(pid: number): number {
  return (Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) * 1024) / 1e6;
}
