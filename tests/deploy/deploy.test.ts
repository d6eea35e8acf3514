// `pressgate deploy`, with the real wrangler and a stand-in for Cloudflare's API.

import assert from "node:assert/strict";
import { createPrivateKey } from "node:crypto";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import type { V4WorkerOptions } from "miniflare";
import { CLIENT_ID, ISSUER, OWNER } from "../../cli/stack/identity.ts";
import { newKeys } from "../../cli/stack/keys.ts";
import { loopback } from "../../cli/stack/stack.ts";
import { eventually, filesIn, folderWith, freePorts, succeeds, Workbench } from "../support/index.ts";
import { Cloudflare, variables } from "./support/cloudflare.ts";

const IDENTITY = variables({ FIRST_OWNER_EMAIL: OWNER, IDENTITY_ISSUER: ISSUER, IDENTITY_CLIENT_ID: CLIENT_ID });
const SETTINGS = [...IDENTITY, ...variables({ ORIGIN: "https://pressgate-private.stand-in.workers.dev" })];
const CLIENT_SECRET = { IDENTITY_CLIENT_SECRET: "from the provider" };
const [PUBLIC, PRIVATE, TENANT] = ["pressgate-public", "pressgate-private", "pressgate-tenant"];

function edit(file: string, change: (text: string) => string): void {
  writeFileSync(file, change(readFileSync(file, "utf8")));
}

function assertPaired(cloudflare: Cloudflare, gateway: string, tenant: string): void {
  const seed = Buffer.from(cloudflare.values(gateway, "secret_text").GRANT_SIGNING_KEY, "base64url");
  const pkcs8 = Buffer.concat([Buffer.from("302e020100300506032b657004220420", "hex"), seed]);
  const { x } = createPrivateKey({ key: pkcs8, format: "der", type: "pkcs8" }).export({ format: "jwk" });
  assert.equal(cloudflare.values(tenant, "secret_text").GRANT_PUBLIC_KEYS, x);
}

/** A local Worker with the code, variables and secrets that were uploaded in place of its own. */
function asUploaded(cloudflare: Cloudflare, worker: V4WorkerOptions): V4WorkerOptions {
  const name = worker.name!;
  const modules = [...cloudflare.script(name).modules].map(([path, contents]) => {
    return { type: path.endsWith(".wasm") ? "CompiledWasm" : "ESModule", path: join("/", path), contents };
  });
  const bindings = { ...cloudflare.values(name, "plain_text"), ...cloudflare.values(name, "secret_text") };
  return { ...worker, modulesRoot: "/", modules, bindings } as V4WorkerOptions;
}

describe("deploy", { concurrency: 2 }, () => {
  test("after a failure at each step, a run on a new machine goes on, and what it uploaded serves a site", async () => {
    await using cloudflare = await Cloudflare.start();
    const [port, keys] = [await freePorts(), newKeys()];
    const settings = [...IDENTITY, ...variables({ ORIGIN: loopback(port + 1), PUBLIC_ORIGIN: loopback(port) })];
    const env = { IDENTITY_CLIENT_SECRET: keys.identityClientSecret };
    for (const [call, when] of [
      [/^POST .*kv\/namespaces$/, "after"],
      [/^POST .*d1\/database$/, "after"],
      [/^POST .*query$/, "before"],
      [/secrets-bulk$/, "after"],
      [/^PUT .*pressgate-public$/, "before"],
      [/^PUT .*pressgate-tenant$/, "after"],
      [/^POST .*pressgate-private\/deployments$/, "before"],
    ] as const) {
      cloudflare.failing = { call, when };
      const { status, stderr } = await cloudflare.run(settings, env);
      assert.equal(status, 1, `${call}`);
      assert.match(stderr, /the stand-in was told to fail/);
    }
    cloudflare.failing = undefined;
    await succeeds(cloudflare.run(settings, env, folderWith()));

    assert.deepEqual([cloudflare.kv.size, cloudflare.d1.size, cloudflare.replaced], [1, 1, []]);
    assert.equal(cloudflare.calls.filter((call) => call.endsWith("secrets-bulk")).length, 1);
    assert.deepEqual(cloudflare.query([...cloudflare.d1.keys()][0], "SELECT * FROM sites"), []);
    const adapt = (workers: object) => Object.values(workers).map((worker) => asUploaded(cloudflare, worker));
    await using bench = await Workbench.start({ port, keys, adapt });
    await bench.addSite();
    await eventually(() => succeeds(bench.cli(["doctor", bench.origin, bench.publicOrigin])));
    const visitor = await eventually(() => bench.anonymous());
    await eventually(async () => assert.equal((await visitor.search("blight"))[0].title, "Growing tomatoes outdoors"));
  });

  test("each Worker gets what is its own, in a safe order, and a second run keeps keys and edits", async () => {
    await using cloudflare = await Cloudflare.start();
    const origins = variables({ ORIGIN: "https://edit.example.com", PUBLIC_ORIGIN: "https://ask.example.com" });
    const first = await cloudflare.run([...IDENTITY, ...origins], CLIENT_SECRET);
    assert.match(first.stderr, /now claim ask\.example\.com[^]*takes a domain over without asking/);
    assert.deepEqual([first.status, cloudflare.calls], [1, []]);

    const env = { ...CLIENT_SECRET, PROVIDERS_DEFAULT: '{"model": {"api_key": "$a\\"b"}}', CLOUDFLARE_ENV: "other" };
    const summary = JSON.parse(await succeeds(cloudflare.run(["--json", "--secret", "PROVIDERS_DEFAULT"], env)));
    assert.partialDeepStrictEqual(summary, { workers: [PUBLIC, TENANT, PRIVATE], console: "https://edit.example.com" });
    const last = (pattern: RegExp): number => cloudflare.calls.findLastIndex((call) => pattern.test(call));
    const order = [/query$/, /^PUT .*-public$/, /^PUT .*-tenant$/, /^POST .*-private\/deployments$/].map(last);
    assert.deepEqual(
      order,
      order.filter((index) => index >= 0).toSorted((a, b) => a - b),
    );

    const [open, gateway, tenant] = [PUBLIC, PRIVATE, TENANT].map((name) => cloudflare.script(name));
    assert.deepEqual(open.bindings.map(({ name }) => name).toSorted(), ["PUBLIC_CONTENT", "PUBLIC_RATE"]);
    const limiters = [open, gateway].map(({ bindings }) => bindings.find(({ type }) => type === "ratelimit")!);
    assert.notEqual(limiters[0].namespace_id, limiters[1].namespace_id);
    assert.partialDeepStrictEqual(tenant.bindings, [open.bindings.find(({ type }) => type === "kv_namespace")]);
    assert.deepEqual(
      [open.domains, gateway.domains, tenant.domains],
      [["ask.example.com"], ["edit.example.com"], undefined],
    );
    assert.deepEqual([tenant.onWorkersDev, gateway.onWorkersDev, gateway.crons], [false, false, ["* * * * *"]]);
    assert.equal(cloudflare.values(TENANT, "secret_text").PROVIDERS_DEFAULT, env.PROVIDERS_DEFAULT);
    assertPaired(cloudflare, PRIVATE, TENANT);

    const { TOKEN_KEYS, GRANT_SIGNING_KEY } = cloudflare.values(PRIVATE, "secret_text");
    const kept =
      [filesIn(cloudflare.dir, "latin1"), filesIn(cloudflare.home)].flatMap(Object.values).join() + first.stderr;
    for (const secret of [TOKEN_KEYS, GRANT_SIGNING_KEY, env.IDENTITY_CLIENT_SECRET]) assert.ok(!kept.includes(secret));

    // As Windows saves it, and as an older version wrote it.
    const older = (text: string): string =>
      text.replace(/compatibility_date = ".*"/, 'compatibility_date = "2025-01-01"');
    edit(cloudflare.file("public"), (text) =>
      `\uFEFF${older(text).replace("600", "50")}# Ours\n`.replaceAll("\n", "\r\n"),
    );
    await succeeds(cloudflare.run([], { IDENTITY_CLIENT_SECRET: "another" }));
    assert.deepEqual(cloudflare.replaced, []);
    assert.partialDeepStrictEqual(cloudflare.script(PUBLIC).bindings, [{ simple: { limit: 50 } }]);
    assert.equal(cloudflare.script(PUBLIC).metadata.compatibility_date, open.metadata.compatibility_date);
    assert.match(readFileSync(cloudflare.file("public"), "utf8"), /# Ours/);
  });

  test("a named environment shares nothing with production, and takes its Workers one at a time", async () => {
    await using cloudflare = await Cloudflare.start();
    await succeeds(cloudflare.run(["public"]));
    const origin = variables({ ORIGIN: "https://pressgate-staging-private.stand-in.workers.dev" });
    const staging = (...args: string[]) => cloudflare.run([...args, "--env", "staging"], CLIENT_SECRET);
    assert.match((await staging("private", ...IDENTITY, ...origin)).stderr, /deploy the tenant first/);
    for (const worker of ["tenant", "private", "public"]) await succeeds(staging(worker));

    assert.deepEqual([...cloudflare.kv.values()], ["pressgate-public-content", "pressgate-staging-public-content"]);
    assert.equal(cloudflare.values("pressgate-staging-private", "plain_text").ENVIRONMENT, "staging");
    assertPaired(cloudflare, "pressgate-staging-private", "pressgate-staging-tenant");
    const ids = [PUBLIC, "pressgate-staging-public"].flatMap((name) => cloudflare.script(name).bindings);
    assert.equal(new Set(ids.map((binding) => binding.namespace_id)).size, 4);

    cpSync(join(cloudflare.dir, "production"), join(cloudflare.dir, "copy"), { recursive: true });
    assert.match((await cloudflare.run(["--env", "copy"])).stderr, /begins with pressgate-copy-/);
  });

  test("in the isolated profile each tenant has a Worker, and one that is added later gets the same key", async () => {
    await using cloudflare = await Cloudflare.start();
    const [acme, zenith] = ["acme", "zenith"].map((id) => `pressgate-tenants/pressgate-tenant-${id}`);
    cloudflare.failing = { call: /^POST .*dispatch\/namespaces$/, when: "after" };
    assert.equal((await cloudflare.run([...SETTINGS, "--isolated", "--tenant", "acme"], CLIENT_SECRET)).status, 1);
    await succeeds(cloudflare.run([], CLIENT_SECRET));
    assert.partialDeepStrictEqual(cloudflare.script(PRIVATE).bindings, [{ namespace: "pressgate-tenants" }]);
    assertPaired(cloudflare, PRIVATE, acme);

    // A rotation under way.
    const rotating = `${newKeys().grantKey.x},${cloudflare.values(acme, "secret_text").GRANT_PUBLIC_KEYS}`;
    cloudflare.setSecrets(acme, { GRANT_PUBLIC_KEYS: { text: rotating } });
    await succeeds(cloudflare.run(["tenant", "--tenant", "zenith", "--tenant", "acme"]));
    assert.equal(cloudflare.values(acme, "secret_text").GRANT_PUBLIC_KEYS, rotating);
    assertPaired(cloudflare, PRIVATE, zenith);
    assert.equal(cloudflare.values(zenith, "plain_text").TENANT_ID, "zenith");
    assert.deepEqual([...cloudflare.scripts.keys()].toSorted(), [PRIVATE, PUBLIC, acme, zenith]);
    assert.match(
      (await cloudflare.run(["--secret", "PROVIDERS_ACME"], { PROVIDERS_ACME: "{}" })).stderr,
      /one --tenant/,
    );
    assert.match((await cloudflare.run(SETTINGS, {}, folderWith())).stderr, /other profile.*run this with --isolated/);
  });

  test("where a key cannot be known or kept, nothing is changed", async () => {
    await using cloudflare = await Cloudflare.start();
    const holding = (name: string) =>
      ({ bindings: [{ name, type: "secret_text", text: "by hand" }], classes: [] }) as any;
    const refusal = async (): Promise<string> => (await cloudflare.run(SETTINGS, CLIENT_SECRET)).stderr;
    cloudflare.scripts.set(TENANT, holding("GRANT_PUBLIC_KEYS"));
    assert.match(await refusal(), /trusts a GRANT_SIGNING_KEY that the private gateway has lost/);

    cloudflare.scripts.set(PRIVATE, holding("IDENTITY_CLIENT_ID"));
    assert.match(await refusal(), /IDENTITY_CLIENT_ID .* would replace the secret/);

    cloudflare.failing = { call: /secrets$/, when: "before" };
    assert.match(await refusal(), /`wrangler secret list .*` failed/);
    assert.deepEqual(
      cloudflare.calls.filter((call) => !call.startsWith("GET")),
      [],
    );
  });

  test("a dry run needs no account, and a file that breaks the separation is refused", async () => {
    await using cloudflare = await Cloudflare.start();
    const noAccount = { CLOUDFLARE_API_TOKEN: "", CLOUDFLARE_ACCOUNT_ID: "" };
    assert.match(
      await succeeds(cloudflare.run(["--dry-run"], noAccount)),
      /Would deploy .*\n- ORIGIN is still to be set/,
    );
    assert.match(
      (await cloudflare.run([])).stderr,
      /set ORIGIN, FIRST_OWNER_EMAIL, IDENTITY_ISSUER, IDENTITY_CLIENT_ID in/,
    );

    const first = (added: string) => (text: string) => `${added}\n${text}`;
    const last = (added: string) => (text: string) => `${text}\n${added}`;
    for (const [name, change, reason] of [
      ["public", last('[[d1_databases]]\nbinding = "CONTROL"'), /nothing else\. Remove d1_databases/],
      ["public", last('[vars]\nA = "b"\n[env.other]\n[a_future_binding]'), /Remove vars, env, a_future_binding/],
      ["public", last('[[kv_namespaces]]\nbinding = "MORE"'), /must hold PUBLIC_CONTENT alone/],
      ["public", first("keep_vars = true"), /Remove keep_vars/],
      ["public", last("[oops"), /public\.wrangler\.toml:\d+: /],
      ["tenant", first('routes = ["example.com/*"]'), /a tenant has no address/],
      ["tenant", (text: string) => text.replace("workers_dev = false", ""), /a tenant has no address/],
      ["private", last('[[kv_namespaces]]\nbinding = "PUBLIC_CONTENT"'), /must not read KV/],
      ["private", (text: string) => text.replace("[vars]", '[vars]\nTOKEN_KEYS = "a"'), /TOKEN_KEYS is a secret/],
      ["private", first('account_id = "another"'), /one account_id/],
    ] as const) {
      const before = readFileSync(cloudflare.file(name), "utf8");
      edit(cloudflare.file(name), change);
      const { status, stderr } = await cloudflare.run(["public"]);
      assert.deepEqual([status, readFileSync(cloudflare.file(name), "utf8")], [1, change(before)]);
      assert.match(stderr, reason);
      writeFileSync(cloudflare.file(name), before);
    }
    for (const [args, status, reason] of [
      [["--secret", "TOKEN_KEYS"], 2, /never replaces it/],
      [["--secret", "IDENTITY_CLIENT_ID"], 2, /Use --var/],
      [["--env", "../up"], 2, /lower-case letters/],
      [["--isolated"], 1, /has the self-hosted profile/],
      [["--var", "ORGIN=https://edit.example.com"], 1, /has no variable ORGIN/],
      [["--var", "ORIGIN=https://edit.example.com/mcp"], 1, /with no path/],
      [["--var", "ORIGIN=https://edit.me.workers.dev"], 1, /Use pressgate-private\.ACCOUNT\.workers\.dev/],
      [["--var", "IDENTITY_CLIENT_SECRET=a", "--env", "new"], 1, /is a secret/],
    ] as const) {
      const finished = await cloudflare.run([...args]);
      assert.equal(finished.status, status);
      assert.match(finished.stderr, reason);
    }
    assert.deepEqual([cloudflare.calls, existsSync(join(cloudflare.dir, "new"))], [[], false]);
  });
});
