// The public gateway's surface and limits, on workerd.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Agent, eventually, folderWith, succeeds, Workbench } from "../support/index.ts";

const POLICY = `[site]
title = "Tea House"
description = "All about tea."
url = "https://tea.example"
[types.page]
extensions = ["md"]
allow = ["read", "public"]
fields.title = { kind = "text", allow = ["read", "public"] }
fields.margin = { kind = "text", allow = ["read"] }
fields.body = { kind = "markdown", allow = ["read", "public"] }
`;

/** Bytes that JSON escapes: at every offset in a block of the vectorized writer, and in every pattern of eight. */
const AWKWARD = [
  ...Array.from({ length: 512 }, (_, marks) => Array.from("abcdefgh", (letter, at) => ((marks >> at) & 1 ? '"\\\t\n'[at % 4] : letter)).join("") + (marks === 255 ? "12345678" : "")),
  // A rare control character makes the writer fall back, so those come far from the rest.
  'é \u007f"\t\\Bb,|\n'.repeat(400),
  ...Array.from({ length: 17 }, (_, offset) => `${"é".repeat(offset)}${"x".repeat(offset)}"\\\t\u0001\u001f \u007f\n`),
].join("");

const FILES = {
  "pressgate.toml": POLICY,
  "green.md": "---\ntitle: Green [tea]\nmargin: qzx\n---\nFresh leaves. <!-- qzx -->\n\n## Brewing\n\nSteep for two minutes.\n",
  "awkward.md": `---\ntitle: Awkward\n---\n${AWKWARD}`,
  "hidden.md": "---\ntitle: Hidden\npublicDiscovery: false\n---\nSteep qzx.\n",
};

const SEARCH = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "search", arguments: { query: "steep" } } });

let bench: Workbench;
let agent: Agent;

function post(body: RequestInit["body"], headers: Record<string, string> = {}, path: string = "/mcp"): Promise<Response> {
  return fetch(bench.publicOrigin + path, { method: "POST", body, headers, duplex: "half" });
}

before(async () => {
  bench = await Workbench.start();
  await bench.addSite("default", folderWith(FILES));
  const early = await eventually(() => bench.anonymous());
  await eventually(async () => assert.equal((await early.search("steep")).length, 1));
  // A client reads the instructions once, on connecting, so this one connects after the pages have arrived.
  agent = await bench.anonymous();
});

after(() => bench.stop());

test("clients of both eras search, and fetch the section that they were shown", async () => {
  for (const client of [agent, await bench.anonymous({ era: "legacy" })]) {
    assert.deepEqual(await client.toolNames(), ["search", "fetch", "list_pages"]);
    const [{ id, url, section, snippet }] = await client.search("How long should I steep it?");
    assert.deepEqual([section, snippet], ["body#brewing", "Brewing Steep for two minutes."]);
    assert.match(url, /^https:\/\/tea\.example\/green/);
    assert.equal((await client.call("fetch", { id: url, section })).text, "## Brewing\n\nSteep for two minutes.\n");
    assert.equal((await client.call("list_pages")).pages[1].id, id);
  }
});

test("the server describes its site, and offers its schema and its pages as resources", async () => {
  const { client } = agent;
  assert.equal(client.getServerVersion()?.name, "Tea House - DEV");
  assert.match(client.getInstructions()!, /2 published pages of "Tea House" at https:\/\/tea\.example\. All about tea\./);
  const read = async (uri: string): Promise<string> => ((await client.readResource({ uri })).contents[0] as { text: string }).text;
  const [schema] = (await client.listResources()).resources;
  assert.deepEqual(Object.keys(JSON.parse(await read(schema.uri)).types.page.fields), ["body", "title"]);
  const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
  const [{ id }] = await agent.search("leaves");
  assert.match(await read(uriTemplate.replace("{id}", id)), /^# Green \\\[tea\\\]\n\nFresh leaves/);
});

test("text comes back byte for byte, as structured content and as text", async () => {
  const { structuredContent, content } = await agent.client.callTool({ name: "fetch", arguments: { id: "/awkward" } });
  assert.equal((structuredContent as { text: string }).text, AWKWARD);
  assert.deepEqual(JSON.parse((content[0] as { text: string }).text), structuredContent);
});

test("llms.txt leads to each page as Markdown and JSON, with an ETag", async () => {
  const index = await (await fetch(`${bench.publicOrigin}/sites/default/llms.txt`)).text();
  assert.match(index, /^# Tea House\n\n> All about tea\.\n/);
  const links = Array.from(index.matchAll(/^- \[.*\]\((\S+)\.md\): /gm), ([, link]) => link);
  assert.equal(links.length, 2);
  for (const [extension, type] of [["md", "text/markdown"], ["json", "application/json"]]) {
    const page = await fetch(`${links[1]}.${extension}`);
    assert.ok(page.headers.get("content-type")!.startsWith(type));
    assert.match(await page.text(), /Fresh leaves/);
    const again = (tag: string): Promise<Response> => fetch(page.url, { headers: { "if-none-match": tag } });
    assert.deepEqual([(await again(page.headers.get("etag")!)).status, (await again('"other"')).status], [304, 200]);
  }
  assert.equal((await fetch(`${bench.publicOrigin}/pages/hidden.md`)).status, 404);
});

test("nothing that a visitor could not see is in KV", async () => {
  const kv = await bench.kv();
  const values = await Promise.all((await kv.list()).keys.map(({ name }: { name: string }) => kv.get(name)));
  assert.match(values.join(), /Fresh leaves/);
  assert.doesNotMatch(values.join(), /qzx|margin|Hidden/);
});

test("bad requests get clear errors, and the gateway goes on", async () => {
  assert.equal((await post("{")).status, 400);
  assert.equal((await post(undefined)).status, 400);
  assert.match(await agent.refusal("search", { query: "tea", site: "other" }), /^INVALID_ARGUMENT: unknown field `site`/);
  assert.match(await agent.refusal("search", { query: "tea ".repeat(501) }), /^INVALID_ARGUMENT/);
  assert.match(await agent.refusal("fetch", { id: "https://example.com/green" }), /^NOT_FOUND/);
  const ping = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
  for (const send of [(text: string): string => text, (text: string): ReadableStream => new Blob([text]).stream()]) {
    assert.equal((await post(send(ping.padEnd(128 * 1024)))).status, 200);
    assert.equal((await post(send(ping.padEnd(128 * 1024 + 1)))).status, 413);
  }
  const accented = ping.replace("1", '"café"');
  assert.equal((await (await post(accented)).json()).id, "café");
  assert.match(await (await post(Buffer.from(accented, "latin1"))).text(), /not UTF-8/);
  for (const method of ["GET", "DELETE"]) assert.equal((await fetch(bench.publicMcp, { method })).status, 405);
  assert.equal((await post(ping, { origin: "http://example.com" })).status, 403);
  await assert.rejects(Agent.connect(`${bench.publicOrigin}/sites/absent/mcp`, { era: "legacy" }), /NOT_FOUND/);
  assert.deepEqual(await (await fetch(`${bench.publicOrigin}/health`)).json(), { status: "ok" });
  assert.doesNotMatch(bench.logs.join(), /panic/i);
});

test("a burst on a site that the isolate has yet to read is answered in full", async () => {
  await bench.addSite("cold", folderWith(FILES));
  const kv = await bench.kv();
  await eventually(async () => assert.match(`${await kv.get("cold/manifest")}`, /"pages":2/));
  const replies = await Promise.all(Array.from({ length: 16 }, () => post(SEARCH, {}, "/sites/cold/mcp")));
  for (const reply of replies) assert.match(await reply.text(), /Steep for two minutes/);
});

test("the call after a panic is answered", async () => {
  await bench.addSite("broken", folderWith(FILES));
  const kv = await bench.kv();
  const key = await eventually(async () => `broken/blobs/${JSON.parse(`${await kv.get("broken/manifest")}`).generations[0].segments[0].blob}`);
  const segment = Buffer.from((await kv.get(key, "arrayBuffer"))!);
  // The eighth of its eleven rows is the dictionary, whose reader trusts the address of the root near its end.
  segment.writeUInt32LE(1e9, 48 + segment.readUInt32LE(4 * 8) - 12);
  await kv.put(key, new Uint8Array(segment));
  const panicked = await post(SEARCH, {}, "/sites/broken/mcp");
  assert.equal(panicked.status, 503);
  assert.match(await panicked.text(), /UNAVAILABLE.*the Worker restarted/);
  assert.equal((await agent.search("steep")).length, 1);
});

test("a web page may call it", async () => {
  const { status, headers } = await fetch(bench.publicMcp, { method: "OPTIONS" });
  assert.deepEqual([status, headers.get("access-control-allow-origin")], [204, "*"]);
  assert.match(headers.get("access-control-allow-headers")!, /\*/);
  assert.equal((await post("{", { origin: "https://example.com" })).headers.get("access-control-allow-origin"), "*");
});

test("site reindex restores a namespace that was emptied", async () => {
  const kv = await bench.kv();
  for (const { name } of (await kv.list()).keys) await kv.delete(name);
  await succeeds(bench.cli(["site", "reindex", "--site", "default"]));
  await eventually(async () => assert.equal((await kv.list({ prefix: "default/" })).keys.length, 2));
  assert.equal((await agent.search("steep")).length, 1);
});

test("one subscriber's flood gets 429, and no address is logged", async () => {
  const ratelimits = { PUBLIC_RATE: { namespace_id: "1", simple: { limit: 3, period: 60 } } } as const;
  await using limited = await Workbench.start({ adapt: (workers) => Object.values({ ...workers, public: { ...workers.public, ratelimits } }) });
  const from = (address: string): Promise<Response> => fetch(`${limited.publicOrigin}/health`, { headers: { "cf-connecting-ip": address } });
  // More than twice the limit, in case the period ends among them.
  const flood = await Promise.all(Array.from({ length: 7 }, (_, host) => from(`2001:db8::${host}`)));
  assert.equal(flood.find(({ status }) => status === 429)?.headers.get("retry-after"), "60");
  assert.equal((await from("2001:db8:0:1::1")).status, 200);
  assert.doesNotMatch(limited.logs.join(), /2001:db8/);
});
