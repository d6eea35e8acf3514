// A Worker's JavaScript heap, through one lasting connection to the inspector, which takes no second.

import { on, once } from "node:events";
import { scriptName, type WorkerName } from "../../../cli/stack/workers.ts";

export class Heap implements Disposable {
  readonly #socket: WebSocket;
  #asked = 0;

  private constructor(socket: WebSocket) {
    this.#socket = socket;
  }

  static async of(name: WorkerName, inspectorPort: number): Promise<Heap> {
    const socket = new WebSocket(`ws://127.0.0.1:${inspectorPort}/core:user:${scriptName(name)}`);
    await once(socket, "open");
    return new Heap(socket);
  }

  /** With what has yet to be collected, and without the wasm memory. */
  async megabytes(): Promise<number> {
    const { usedSize, embedderHeapUsedSize, backingStorageSize } = await this.#ask("Runtime.getHeapUsage");
    return (usedSize + embedderHeapUsedSize + backingStorageSize) / 1e6;
  }

  /** A snapshot begins with a full collection. */
  async collect(): Promise<void> {
    await this.#ask("HeapProfiler.takeHeapSnapshot");
  }

  async #ask(method: string): Promise<any> {
    const id = ++this.#asked;
    this.#socket.send(JSON.stringify({ id, method }));
    for await (const [{ data }] of on(this.#socket, "message", { signal: AbortSignal.timeout(60_000) })) {
      const reply = JSON.parse(data);
      if (reply.id === id) return reply.result;
    }
  }

  [Symbol.dispose](): void {
    this.#socket.close();
  }
}
