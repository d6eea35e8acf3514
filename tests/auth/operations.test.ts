// Running the gateway: health, keys, environments, the cron trigger, logs and binding files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { unstable_readConfig } from "wrangler";
import { newKeys } from "../../cli/stack/keys.ts";
import { bindingFile, type Vars } from "../../cli/stack/workers.ts";
import { browserOf, eventually, folderWith, freePorts, run, succeeds, Workbench } from "../support/index.ts";
import { isolatedFile, withHangingTenant } from "./support/adapt.ts";
import { Admin, callTool, codeOf, send } from "./support/calls.ts";
import { OAuthClient } from "./support/oauth-client.ts";

const SEARCH = { query: "tomatoes" };

test("while a secret is missing, health names it and nothing else is served", async () => {
  await using bench = await Workbench.start({ vars: { private: { TOKEN_KEYS: "" } } });
  const { status, body } = await send(`${bench.origin}/health`);
  assert.deepEqual([status, body.status, body.problems.length], [503, "not_ready", 1]);
  assert.match(body.problems[0], /^TOKEN_KEYS must be/);
  assert.equal((await send(`${bench.origin}/register`, { method: "POST" })).status, 503);
});

test("both keys rotate without signing anyone out, and no token works in another environment", async () => {
  const [old, next] = [newKeys(), newKeys()];
  const installation = { port: await freePorts(), keys: old, storage: folderWith() };
  const deploy = (gateway: Vars, trusted: string[]): Promise<Workbench> =>
    Workbench.start({ ...installation, vars: { private: gateway, tenant: { GRANT_PUBLIC_KEYS: trusted.join(",") } } });
  let client: OAuthClient, first: Vars, second: Vars;
  {
    await using bench = await deploy({}, [old.grantKey.x]);
    await (await Admin.logIn(bench)).do("/sites", { name: "default" });
    client = await OAuthClient.register(bench.origin);
    first = await client.connect();
  }
  const GRANT_SIGNING_KEY = next.grantKey.d;
  {
    const TOKEN_KEYS = `${next.tokenKey},${old.tokenKey}`;
    await using bench = await deploy({ TOKEN_KEYS, GRANT_SIGNING_KEY }, [old.grantKey.x, next.grantKey.x]);
    assert.equal(codeOf(await callTool(bench.privateMcp, first.access_token, "search", SEARCH)), "ok");
    second = (await client.refresh(first.refresh_token)).body;
  }
  {
    await using bench = await deploy({ TOKEN_KEYS: next.tokenKey, GRANT_SIGNING_KEY }, [next.grantKey.x]);
    assert.equal(codeOf(await callTool(bench.privateMcp, second.access_token, "search", SEARCH)), "ok");
    assert.equal((await callTool(bench.privateMcp, first.access_token, "search", SEARCH)).status, 401);
  }
  await using bench = await deploy({ TOKEN_KEYS: next.tokenKey, GRANT_SIGNING_KEY, ENVIRONMENT: "staging" }, [
    next.grantKey.x,
  ]);
  assert.equal((await callTool(bench.privateMcp, second.access_token, "search", SEARCH)).status, 401);
});

test("the rate limiter turns a flood of registrations away, and still lets a browser in", async () => {
  const ratelimits = { PRIVATE_RATE: { namespace_id: "1", simple: { limit: 3, period: 60 } } } as const;
  await using bench = await Workbench.start({
    adapt: (workers) => Object.values({ ...workers, private: { ...workers.private, ratelimits } }),
  });
  const statuses = new Set<number>();
  // Enough for one period to overflow, even if the next begins meanwhile.
  for (let sent = 0; sent < 7; sent++) {
    const body = JSON.stringify({ redirect_uris: ["http://localhost/"] });
    statuses.add((await fetch(`${bench.origin}/register`, { method: "POST", body })).status);
  }
  assert.deepEqual([...statuses], [201, 429]);
  const signIn: RequestInit = { method: "POST", redirect: "manual", headers: { origin: bench.origin } };
  assert.equal((await fetch(`${bench.origin}/sign-in`, signIn)).status, 303);
});

test("the Access page is served while its tenant hangs", async () => {
  await using bench = await Workbench.start({ adapt: withHangingTenant });
  const admin = await Admin.logIn(bench);
  await admin.do("/sites", { name: "default" });
  await admin.do("/tenants/default", { ready: true });
  assert.equal((await browserOf("owner").open(`${bench.origin}/sites/default/access`)).status, 200);
  await eventually(() => assert.match(bench.logs.join(), /the tenant did not answer in time/));
});

test("the cron trigger delivers a lost role that the tenant missed, and the log holds nothing private", async () => {
  await using bench = await Workbench.start();
  await bench.addSite();
  const agent = await bench.signIn("publisher");
  const [{ id }] = await agent.search(SEARCH.query);
  const { request_id } = await agent.call("unpublish_content", { ids: [id], reason: "A test" });

  // As a demotion leaves things when the tenant doesn't answer.
  const [d1, admin] = [await bench.d1(), await Admin.logIn(bench)];
  await d1
    .prepare(`INSERT INTO notices (site, operation, arguments)
      SELECT site, 'revoke_requests', json_object('actor', person) FROM members WHERE role = 'publisher'`)
    .run();
  await bench.stack.tick();
  assert.equal((await admin.do("/sites/default/commands/get_request", { request_id })).status, "cancelled");
  assert.deepEqual(await d1.prepare("SELECT * FROM notices").raw(), []);
  assert.match((await bench.cli(["audit"])).stdout, /owner@example\.com.*change_access.*Make this site/);

  const line = await eventually(() =>
    JSON.parse(bench.logs.find((text) => text.includes('"route":"mcp","tool":"search"'))!),
  );
  assert.deepEqual(Object.keys(line), ["level", "request_id", "route", "tool", "status", "outcome", "duration_ms"]);
  assert.doesNotMatch(bench.logs.join("\n"), /tomatoes|@example\.com|person_|pg[acdr]_/i);
});

test("the isolated profile's files differ from the others only in the way to the tenant, and each deploys alone", async () => {
  for (const name of ["private", "tenant"] as const) {
    const [usual, isolated] = [bindingFile(name), isolatedFile(name)].map((config) => unstable_readConfig({ config }));
    for (const key of [
      "main",
      "compatibility_date",
      "compatibility_flags",
      "triggers",
      "kv_namespaces",
      "ratelimits",
      "observability",
      "workers_dev",
    ] as const) {
      assert.deepEqual(isolated[key], usual[key], key);
    }
    assert.deepEqual({ ...isolated.vars }, { ...usual.vars, ...(name === "tenant" && { TENANT_ID: "" }) });
    assert.ok(isolated.compatibility_flags.includes("global_fetch_strictly_public"));
  }
  const dryRun = (...options: string[]): Promise<string> =>
    succeeds(run("wrangler", ["deploy", "--dry-run", "--outdir", folderWith(), ...options]));
  const [gateway, tenant] = await Promise.all([
    dryRun("--config", isolatedFile("private")),
    dryRun(
      "--config",
      isolatedFile("tenant"),
      "--dispatch-namespace",
      "pressgate-tenants",
      "--name",
      "pressgate-tenant-acme",
      "--var",
      "TENANT_ID:acme",
    ),
  ]);
  assert.match(gateway, /TENANT_DISPATCH/);
  assert.match(tenant, /TENANT_ID/);
});
