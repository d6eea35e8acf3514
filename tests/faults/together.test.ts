// Calls that share a turn share a commit, and tenants that share an isolate share its wasm module.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Random } from "../bench/random.ts";
import { eventually, Workbench } from "../support/index.ts";
import { OVERFLOWING_MDX } from "./support/overflow.ts";
import { ownerOf, resultOf, Site } from "./support/site.ts";
import { faultyGateway, faultyTenant, type Fault } from "./support/wrappers.ts";

const kvFaults: Fault[] = [];
const bench = await Workbench.start({
  adapt: (workers) => [workers.public, faultyGateway(workers.private), faultyTenant(workers.tenant, (key) => (key.startsWith("waiting/") ? kvFaults.pop() : undefined))],
});
after(() => bench.stop());
const owner = await ownerOf(bench);

const allow = ["read", "write", "public"];
const POLICY = {
  types: { page: { extensions: ["md", "mdx"], allow, fields: { body: { kind: "markdown", allow } } } },
  limits: { calls_per_minute: 100_000 },
};

async function siteWith(name: string, sources: Record<string, string>): Promise<Site> {
  const site = new Site(owner, name);
  await site.create(sources, POLICY);
  return site;
}

test("resets among many calls at once lose no acknowledged edit, and repeat none", async () => {
  const paths = Array.from({ length: 16 }, (_, number) => `${number}.md`);
  const site = await siteWith("busy", Object.fromEntries(paths.map((path) => [path, "end"])));
  const ids = await Promise.all(paths.map(async (path) => resultOf(await site.tool("fetch", { id: path })).id));
  const rounds = Array.from({ length: 20 }, (_, round) => round + 1);
  let bystanders = 0;
  const edit = async (id: string, seed: number): Promise<void> => {
    const random = new Random(`resets ${seed}`);
    for (const round of rounds) {
      const call = { id, expected_version: round, replace: [{ old: "end", new: `${round} end` }], idempotency_key: `${id}-${round}` };
      const reset: Fault = { part: "Object", kind: "abort", when: random.pick(["before", "after"] as const), milliseconds: 0 };
      let fault = random.pick(rounds) === 1 ? reset : undefined;
      let reply;
      while ((reply = await site.tool("edit_content", call, fault)).code === "UNAVAILABLE") {
        if (!fault) bystanders++;
        fault = undefined;
      }
      // Had the last edit been lost, this would be a conflict.
      assert.equal(resultOf(reply).version, round + 1);
      // A refusal rolls back its own call alone.
      assert.match((await site.tool("edit_content", { id, expected_version: round, set: { body: "stale" } })).code, /CONFLICT|UNAVAILABLE/);
    }
  };
  await Promise.all(ids.map(edit));
  assert.ok(bystanders > 0, "no reset struck another call");
  for (const id of ids) assert.equal(resultOf(await site.tool("fetch", { id })).text, `${rounds.join(" ")} end`);
});

test("a trap starts the module afresh, and neither fails another tenant's next call nor strands its job", async () => {
  const [trapping, waiting] = [await siteWith("trapping", { "a.mdx": "Tea" }), await siteWith("waiting", { "a.md": "Tea" })];
  const finds = async (query: string): Promise<void> => assert.equal(resultOf(await waiting.publicTool("search", { query })).results.length, 1);
  await eventually(() => finds("tea"));
  kvFaults.push({ part: "KV", kind: "delay", when: "before", milliseconds: 600_000 });
  resultOf(await waiting.import({ "a.md": "Coffee" }));
  resultOf(await waiting.publishImport({ "a.md": "Coffee" }));
  await eventually(async () => assert.equal(kvFaults.length, 0));

  const { id } = resultOf(await trapping.tool("fetch", { id: "a.mdx" }));
  const overflow = { id, expected_version: 1, set: { body: OVERFLOWING_MDX } };
  assert.equal((await trapping.tool("edit_content", overflow)).code, "UNAVAILABLE");
  resultOf(await waiting.tool("fetch", { id: "a.md" }));
  resultOf(await trapping.tool("fetch", { id }));
  await eventually(() => finds("coffee"), 60);
  assert.equal(bench.logs.filter((line) => line.includes("Reinitializing Wasm")).length, 1);
});
