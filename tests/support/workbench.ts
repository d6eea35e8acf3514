// The same three Workers in this process, for tests that change their settings or look inside them.

import { join } from "node:path";
import type { Miniflare } from "miniflare";
import { newKeys, type Keys } from "../../cli/stack/keys.ts";
import { startStack, type Stack, type StackOptions } from "../../cli/stack/stack.ts";
import { scriptName } from "../../cli/stack/workers.ts";
import { succeeds } from "./command.ts";
import { ROOT } from "./files.ts";
import { Installation } from "./installation.ts";
import { freePorts } from "./ports.ts";

export const STARTER_SITE = join(ROOT, "cli/templates/blog");

const OBJECT_CLASS = "TenantWorkspace";

export type WorkbenchOptions = Partial<Pick<StackOptions, "port" | "keys" | "storage" | "vars" | "adapt" | "inspectorPort">>;

export class Workbench extends Installation implements AsyncDisposable {
  readonly keys: Keys;
  readonly stack: Stack;
  /** Every line that the Workers have logged. */
  readonly logs: string[];

  private constructor(port: number, keys: Keys, stack: Stack, logs: string[]) {
    super(port);
    this.keys = keys;
    this.stack = stack;
    this.logs = logs;
  }

  /** Starts an empty installation: no site, and no member. */
  static async start(options: WorkbenchOptions = {}): Promise<Workbench> {
    const { port = await freePorts(), keys = newKeys() } = options;
    const logs: string[] = [];
    const stack = await startStack({ ...options, port, keys, inspect: true, log: (line) => logs.push(line) });
    return new Workbench(port, keys, stack, logs);
  }

  /** Makes a site from a folder with a pressgate.toml, publishes it, and invites the demo members. */
  async addSite(name: string = "default", dir: string = STARTER_SITE, tenant: string = name): Promise<void> {
    const asOwner = (...args: string[]): Promise<string> => succeeds(this.cli([...args, "--site", name]));
    await succeeds(this.cli(["site", "create", name, "--tenant", tenant]));
    await asOwner("site", "apply", dir);
    await Promise.all([
      asOwner("import", dir, "--publish"),
      ...["viewer", "editor", "publisher"].map((role) => asOwner("member", "set", `${role}@example.com`, role)),
    ]);
  }

  d1(): ReturnType<Miniflare["getD1Database"]> {
    return this.stack.runtime.getD1Database("CONTROL", scriptName("private"));
  }

  kv(): ReturnType<Miniflare["getKVNamespace"]> {
    return this.stack.runtime.getKVNamespace("PUBLIC_CONTENT", scriptName("public"));
  }

  /** The tenant's Object, as the private gateway's binding reaches it. */
  async object(tenant: string = "default"): ReturnType<Miniflare["getWorker"]> {
    const namespace = await this.stack.runtime.getDurableObjectNamespace("TENANT_WORKSPACE", scriptName("private"));
    return namespace.get(namespace.idFromName(tenant));
  }

  evict(tenant: string = "default"): Promise<void> {
    return this.stack.runtime.unsafeEvictDurableObject(scriptName("tenant"), OBJECT_CLASS, { name: tenant });
  }

  stop(): Promise<void> {
    return this.stack.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
