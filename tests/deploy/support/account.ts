// One Cloudflare account, as far as wrangler's calls show it. It refuses what Cloudflare would.

import { randomUUID } from "node:crypto";
import { DatabaseSync } from "node:sqlite";

export interface Binding {
  name: string;
  type: string;
  [key: string]: any;
}

export interface Script {
  bindings: Binding[];
  modules: Map<string, Buffer>;
  /** The upload's own description of itself. */
  metadata: Record<string, any>;
  migrationTag?: string;
  classes: string[];
  onWorkersDev?: boolean;
  domains?: string[];
  crons?: string[];
}

export class Refusal extends Error {
  readonly status: number;
  readonly code: number;

  constructor(status: number, code: number, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export class Account {
  /** By id. */
  readonly kv = new Map<string, string>();
  readonly d1 = new Map<string, { name: string; sqlite: DatabaseSync }>();
  readonly dispatchNamespaces = new Set<string>();
  /** By name, which in a dispatch namespace is NAMESPACE/NAME. */
  readonly scripts = new Map<string, Script>();
  /** Each secret that was given a second value, as SCRIPT.NAME. */
  readonly replaced: string[] = [];

  createKv(title: string): string {
    if ([...this.kv.values()].includes(title)) throw new Refusal(400, 10014, "a namespace has this title already");
    const id = randomUUID().replaceAll("-", "");
    this.kv.set(id, title);
    return id;
  }

  createD1(name: string): string {
    if ([...this.d1.values()].some((other) => other.name === name)) throw new Refusal(400, 7502, "the name is taken");
    const id = randomUUID();
    this.d1.set(id, { name, sqlite: new DatabaseSync(":memory:") });
    return id;
  }

  query(id: string, sql: string): unknown[] {
    const sqlite = this.d1.get(id)?.sqlite;
    if (!sqlite) throw new Refusal(404, 7404, "no such database");
    if (sql.startsWith("SELECT")) return sqlite.prepare(sql).all();
    sqlite.exec(`BEGIN; ${sql}; COMMIT`);
    return [];
  }

  script(name: string): Script {
    const script = this.scripts.get(name);
    if (!script) throw new Refusal(404, name.includes("/") ? 10092 : 10007, "no such Worker");
    return script;
  }

  /** The values of a Worker's variables, or of its secrets. */
  values(name: string, type: "plain_text" | "secret_text"): Record<string, string> {
    const bindings = this.script(name).bindings.filter((binding) => binding.type === type);
    return Object.fromEntries(bindings.map((binding) => [binding.name, binding.text]));
  }

  /** What an upload would make of a Worker. */
  async version(name: string, form: FormData): Promise<Script> {
    const before = this.scripts.get(name);
    const metadata = JSON.parse(form.get("metadata") as string);
    const { migrations, keep_bindings: keptTypes = [] } = metadata;
    if (migrations && migrations.old_tag !== before?.migrationTag) throw new Refusal(412, 10079, "wrong migration tag");
    const added = (migrations?.steps ?? []).flatMap((step: any) => step.new_sqlite_classes);
    const classes = [...(before?.classes ?? []), ...added];

    const given: Binding[] = metadata.bindings.map((binding: Binding) => this.#resolve(binding, classes, before));
    const isKept = (old: Binding): boolean => keptTypes.includes(old.type) && !given.some((it) => it.name === old.name);
    const modules = new Map<string, Buffer>();
    for (const [path, file] of form) if (file instanceof File) modules.set(path, Buffer.from(await file.arrayBuffer()));
    const bindings = [...given, ...(before?.bindings.filter(isKept) ?? [])];
    return {
      ...before,
      bindings,
      modules,
      metadata,
      classes,
      migrationTag: migrations?.new_tag ?? before?.migrationTag,
    };
  }

  deploy(name: string, script: Script): void {
    for (const old of this.scripts.get(name)?.bindings ?? []) {
      const now = script.bindings.find((binding) => binding.name === old.name);
      if (old.type === "secret_text" && now?.text !== old.text) this.replaced.push(`${name}.${old.name}`);
    }
    this.scripts.set(name, script);
  }

  /** Null deletes one. */
  setSecrets(name: string, secrets: Record<string, { text: string } | null>): void {
    const script = this.script(name);
    const kept = script.bindings.filter((binding) => !(binding.name in secrets));
    const added = Object.entries(secrets).flatMap(([name, it]) =>
      it ? { name, type: "secret_text", text: it.text } : [],
    );
    this.deploy(name, { ...script, bindings: [...kept, ...added] });
  }

  #resolve(binding: Binding, ownClasses: string[], before?: Script): Binding {
    if (binding.type === "inherit") {
      const inherited = before?.bindings.find((old) => old.name === binding.name);
      if (!inherited) throw new Refusal(400, 10057, `inherit binding '${binding.name}' is invalid: no such binding`);
      return inherited;
    }
    const classes = binding.script_name ? this.scripts.get(binding.script_name)?.classes : ownClasses;
    const exists = {
      kv_namespace: this.kv.has(binding.namespace_id),
      d1: this.d1.has(binding.database_id),
      dispatch_namespace: this.dispatchNamespaces.has(binding.namespace),
      durable_object_namespace: classes?.includes(binding.class_name) ?? false,
    }[binding.type];
    if (exists === false) throw new Refusal(400, 10021, `binding ${binding.name} names nothing that exists`);
    return binding;
  }
}
