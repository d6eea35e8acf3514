// Requests, plans and releases that are as large as they can be, and just larger.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { send, type Answer } from "../auth/support/calls.ts";
import { resultOf, type Sources } from "../faults/support/site.ts";
import { eventually } from "../support/index.ts";
import { Capped, MIB, TIME_OUT } from "./support.ts";

const stack = await Capped.start();
after(() => stack[Symbol.asyncDispose]());
const { installation } = stack.owner;

function post(url: string, token: string, body: string): Promise<Answer> {
  return send(url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body });
}

function prose(bytes: number): string {
  return "Steep the leaves for three minutes and pour the tea into warm cups.\n".repeat(bytes / 60).slice(0, bytes);
}

test("an MCP request can have 128 KiB and ten messages, at either gateway", TIME_OUT, async (context) => {
  const site = await stack.site({ "a.md": "Tea" });
  await eventually(async () => assert.equal(resultOf(await site.publicTool("list_pages")).total, 1));
  const path = `/sites/${site.name}/mcp`;
  const { access_token: token } = await installation.tokens("owner", path);
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "search", arguments: { query: "tea" } } };
  for (const url of [installation.publicOrigin + path, installation.origin + path]) {
    const ofLength = (bytes: number): Promise<Answer> => post(url, token, JSON.stringify(call).padEnd(bytes));
    assert.equal((await ofLength(128 * 1024)).body.result.structuredContent.results.length, 1);
    assert.equal((await ofLength(128 * 1024 + 1)).status, 413);

    const batchOf = (length: number): Promise<Answer> => post(url, token, JSON.stringify(Array.from({ length }, () => call)));
    assert.equal((await batchOf(10)).body.length, 10);
    assert.match((await batchOf(11)).body.error.message, /1 to 10/);

    const deep = "[".repeat(65_000) + "]".repeat(65_000);
    for (const body of [deep, JSON.stringify({ ...call, extra: 0 }).replace(":0", `:${deep}`).replace("search", "absent")]) {
      assert.match(JSON.stringify((await post(url, token, body)).body), /"error":/);
    }
  }
  context.diagnostic(await stack.assertWithinCap());
});

test("a call of the CLI can have 8 MiB", TIME_OUT, async (context) => {
  const site = await stack.site();
  const { access_token: token } = await installation.tokens("owner", "/admin");
  const pages = Array.from({ length: 8 }, (_, name) => ({ path: `${name}.md`, source: prose(1_030_000), discoverable: true }));
  const url = `${installation.origin}/admin/sites/${site.name}/commands/import_pages`;
  const ofLength = (bytes: number): Promise<Answer> => post(url, token, JSON.stringify({ pages }).padEnd(bytes));
  assert.match((await ofLength(8 * MIB + 1)).body.message, /8192 KiB/);
  assert.equal((await ofLength(8 * MIB)).body.created, 8);
  context.diagnostic(await stack.assertWithinCap());
});

test("a plan can have 32 MiB", TIME_OUT, async (context) => {
  const site = await stack.site();
  for (let name = 0; name < 32; name++) resultOf(await site.import({ [`${name}.md`]: "start ".padEnd(MIB, "x") }));
  const steps = { intent: "Reword", replace_all: { old: "start", new: "begin" } };
  const { plan_id, digest } = resultOf(await site.tool("create_plan", steps));
  resultOf(await site.import({ "more.md": "start" }));
  assert.match((await site.tool("create_plan", steps)).detail!, /INVALID_ARGUMENT.*32 MiB/);
  resultOf(await site.tool("apply_plan", { plan_id, digest }));
  assert.match(resultOf(await site.tool("fetch", { id: "31.md" })).text, /^begin/);
  context.diagnostic(await stack.assertWithinCap());
});

test("a release can show 4 MiB, and a larger one is refused", TIME_OUT, async (context) => {
  const site = await stack.site();
  const sources: Sources = Object.fromEntries([0, 1, 2, 3, 4].map((name) => [`${name}.md`, `${prose(0.97 * MIB)}page${name}`]));
  resultOf(await site.import(sources));
  const draftAt = async (id: string): Promise<{ id: string; version: number }> => ({ id: resultOf(await site.tool("fetch", { id })).id, version: 1 });
  const items = await Promise.all(Object.keys(sources).map(draftAt));
  assert.match((await site.tool("publish_content", { items })).detail!, /INVALID_ARGUMENT.*4 MiB/);
  const page = resultOf(await site.open(resultOf(await site.tool("publish_content", { items: items.slice(0, 4) })).confirm_url));
  assert.ok([0, 1, 2, 3].every((name) => page.html.includes(`page${name}`)));
  resultOf(await site.confirm(page));
  context.diagnostic(await stack.assertWithinCap());
});

test("llms.txt lists 5,000 pages, and says when there are more", TIME_OUT, async () => {
  const site = await stack.site();
  const index = async (): Promise<string> => (await send(`${installation.publicOrigin}/sites/${site.name}/llms.txt`)).body;
  const publish = async (first: number, length: number): Promise<void> => {
    const sources = Object.fromEntries(Array.from({ length }, (_, number) => [`${first + number}.md`, "Tea"]));
    resultOf(await site.import(sources));
    resultOf(await site.publishImport(sources));
  };
  for (let first = 0; first < 5_000; first += 250) await publish(first, 250);
  await eventually(async () => assert.equal(String(await index()).match(/^- /gm)?.length, 5_000), 200);
  assert.doesNotMatch(await index(), /These are the first/);
  await publish(5_000, 1);
  await eventually(async () => assert.match(await index(), /the first 5000 of 5001 pages/));
});

test("llms.txt holds about 1 MiB, and says when there is more", TIME_OUT, async () => {
  const site = await stack.site();
  const publish = async (first: number, end: number): Promise<string> => {
    for (; first < end; first += 250) {
      const sources = Object.fromEntries(Array.from({ length: 250 }, (_, number) => [`${first + number}.md`, `---\ntitle: ${"茶".repeat(150)}\n---\n`]));
      resultOf(await site.import(sources));
      resultOf(await site.publishImport(sources));
    }
    return eventually(async () => {
      const index: string = (await send(`${installation.publicOrigin}/sites/${site.name}/llms.txt`)).body;
      assert.ok(index.includes(`of ${end} pages`) || index.match(/^- /gm)?.length === end);
      return index;
    });
  };
  assert.doesNotMatch(await publish(0, 1_500), /These are the first/);
  const cut = await publish(1_500, 2_500);
  assert.match(cut, /These are the first/);
  assert.ok(Math.abs(Buffer.byteLength(cut) / MIB - 1) < 0.25, `${Buffer.byteLength(cut)} bytes`);
});
