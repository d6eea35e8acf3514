// A stack whose Workers must stay within an isolate's memory, which workerd does not enforce.

import assert from "node:assert/strict";
import { wasmMegabytes, withMeters } from "../bench/memory.ts";
import { Heap } from "../faults/support/heap.ts";
import { ownerOf, Site, type Owner, type Sources } from "../faults/support/site.ts";
import { freePorts, Workbench } from "../support/index.ts";

export const MIB = 1024 * 1024;
/** It only keeps work that grows faster than its input from hanging the tests. */
export const TIME_OUT = { timeout: 240_000 };

const ISOLATE_MEGABYTES = 128;
const WORKERS = ["public", "private", "tenant"] as const;
const allow = ["read", "create", "write", "public"];
const fields = { title: { kind: "text", allow }, body: { kind: "markdown", allow } };
const POLICY = {
  types: { page: { extensions: ["md", "mdx"], allow, fields } },
  actions: { publish: "person" },
  limits: { calls_per_minute: 100_000 },
};

export class Capped implements AsyncDisposable {
  readonly owner: Owner;
  readonly #bench: Workbench;
  readonly #heaps: Heap[];
  #sites = 0;

  private constructor(bench: Workbench, owner: Owner, heaps: Heap[]) {
    this.#bench = bench;
    this.owner = owner;
    this.#heaps = heaps;
  }

  static async start(): Promise<Capped> {
    const inspectorPort = await freePorts();
    const bench = await Workbench.start({ inspectorPort, adapt: withMeters });
    await fetch(`${bench.publicOrigin}/health`);
    const heaps = await Promise.all(WORKERS.map((name) => Heap.of(name, inspectorPort)));
    return new Capped(bench, await ownerOf(bench), heaps);
  }

  /** A new site, with these pages live. */
  async site(sources: Sources = {}): Promise<Site> {
    const site = new Site(this.owner, `site-${this.#sites++}`);
    await site.create(sources, POLICY);
    return site;
  }

  /** A wasm memory never shrinks, so this covers all calls so far. Returns each Worker's megabytes. */
  async assertWithinCap(): Promise<string> {
    assert.deepEqual(this.#bench.logs.filter((line) => /panic|RuntimeError|RangeError|job failed/i.test(line)), []);
    const sizes = await Promise.all(
      WORKERS.map(async (name, index) => {
        await this.#heaps[index].collect();
        const megabytes = wasmMegabytes(this.#bench.logs, name) + (await this.#heaps[index].megabytes());
        assert.ok(megabytes < ISOLATE_MEGABYTES, `the ${name} Worker holds ${megabytes} MB`);
        return `${name} ${megabytes.toFixed(0)} MB`;
      }),
    );
    return sizes.join(", ");
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#heaps.forEach((heap) => heap[Symbol.dispose]());
    return this.#bench.stop();
  }
}
