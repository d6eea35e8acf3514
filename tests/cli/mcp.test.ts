// `pressgate mcp`, launched by the official clients.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  Agent,
  browserOf,
  confirm,
  Dev,
  eventually,
  filesIn,
  folderWith,
  isFree,
  pressgate,
  run,
  STARTER_SITE,
  succeeds,
} from "../support/index.ts";

const PROGRAM = process.env.PRESSGATE_BIN!;
const site = await Dev.start({ dir: STARTER_SITE });
after(() => site.stop());

const request = (id: unknown, method: string, params: object = {}) =>
  JSON.stringify({ jsonrpc: "2.0", id, method, params });

async function exchange(args: string[], lines: string[], env: Record<string, string> = {}): Promise<any[]> {
  const output = await succeeds(pressgate(["mcp", ...args], { env, input: lines.join("\r\n") }));
  return output
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

test("a folder is served to an editor, under its policy, and a second client shares and outlives the first", async () => {
  const [dir, env] = [folderWith(), { PRESSGATE_HOME: folderWith() }];
  cpSync(STARTER_SITE, dir, { recursive: true });
  await using editor = await Agent.launch([dir], { env, era: "legacy" });
  await using publisher = await Agent.launch([dir, "--as", "publisher"], { env, era: "legacy" });
  const [{ id, version }] = await editor.search("blight");
  const edit = { id, expected_version: version };
  assert.match(
    await editor.refusal("edit_content", { ...edit, set: { layout: "other" } }),
    /^(FORBIDDEN|INVALID_ARGUMENT).*layout/s,
  );
  const draft = await editor.call("edit_content", { ...edit, set: { title: "Tomates à gogo" } });
  const items = [{ id, version: draft.version }];
  assert.match(await editor.refusal("publish_content", { items }), /^FORBIDDEN/);

  const { status, confirm_url } = await publisher.call("publish_content", { items });
  assert.equal(status, "pending");
  await confirm(confirm_url, "publisher");
  await editor.client.close();
  const { title, metadata } = await publisher.call("fetch", { id });
  assert.deepEqual([title, metadata.state], ["Tomates à gogo", "published"]);
  await publisher.client.close();

  await eventually(async () => assert.ok(await isFree(Number(new URL(confirm_url).port))));
  assert.deepEqual(filesIn(dir), filesIn(STARTER_SITE));
});

test("each official client finds its revision and reads a draft, beside a running `dev`", async (t) => {
  const args = [STARTER_SITE, "--state", site.state];
  await using modern = await Agent.launch(args);
  assert.equal(modern.client.getNegotiatedProtocolVersion(), "2026-07-28");
  assert.equal((await modern.search("garlic"))[0].title, "Planting garlic");
  const { resources } = await modern.client.listResources();
  assert.ok((await modern.client.readResource({ uri: resources[0].uri })).contents.length > 0);
  await assert.rejects(modern.client.callTool({ name: "sök ", arguments: {} }), { code: -32602 });

  const first = new Client({ name: "tests", version: "1" });
  t.after(() => first.close());
  await first.connect(new StdioClientTransport({ command: PROGRAM, args: ["mcp", ...args], stderr: "ignore" }));
  assert.match(JSON.stringify(await first.callTool({ name: "search", arguments: { query: "garlic" } })), /Planting/);

  const python = run(process.env.PRESSGATE_PYTHON!, ["tests/cli/stdio_client.py", "garlic", PROGRAM, "mcp", ...args]);
  assert.deepEqual(JSON.parse(await succeeds(python)), { version: "2026-07-28", title: "Planting garlic" });
});

test("a deployed site takes a sign-in of its own, and never the admin login or a deploy token", async () => {
  const env = { PRESSGATE_HOME: await site.home("owner"), PRESSGATE_TOKEN: site.announced.token };
  const url = `${site.origin}/sites/default/mcp`;
  const ping = async (): Promise<any> => (await exchange(["--url", url], [request("a", "ping")], env))[0];
  assert.deepEqual((await ping()).error.message, `not signed in. Run \`pressgate login --mcp ${url}\``);

  await succeeds(pressgate(["login", "--mcp", url], { env, onLink: (link) => browserOf("owner").allow(link) }));
  const file = join(env.PRESSGATE_HOME, "logins-1.json");
  const stored = JSON.parse(readFileSync(file, "utf8"));
  const headers = { authorization: `Bearer ${stored.logins[1].access_token}` };
  assert.equal((await fetch(`${site.origin}/admin/sites`, { headers })).status, 401);

  await using agent = await Agent.launch(["--site", "default"], { env });
  // Once it has answered, it is no longer reading the file that is rewritten here.
  await agent.toolNames();
  Object.assign(stored.logins[1], { expires: 0, access_token: "expired" });
  writeFileSync(file, JSON.stringify(stored));
  assert.equal((await agent.search("garlic"))[0].title, "Planting garlic");
  const [entry] = JSON.parse(await succeeds(site.cli(["audit", "--json", "--operation", "search", "--limit", "1"])));
  assert.match(JSON.stringify(entry), /owner@example\.com.*"mcp"/);

  const refreshed = readFileSync(file);
  await succeeds(pressgate(["logout"], { env }));
  writeFileSync(file, refreshed);
  assert.partialDeepStrictEqual(await ping(), { id: "a", error: { code: -32603 } });
  assert.match((await ping()).error.message, /the login has ended\. Run `pressgate login --mcp/);
});

test("each request gets one line with its id, whatever is wrong with it", async () => {
  const replies = await exchange(
    ["--url", site.publicMcp],
    [
      `\uFEFF${request(1, "initialize", { protocolVersion: "2025-03-26" })}`,
      JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" }),
      "",
      "{not JSON",
      request("long", "tools/call", { name: "search", arguments: { query: "a".repeat(200_000) } }),
      `[${request(2, "ping")}]`,
      request(3, "no\nsuch"),
    ],
  );
  assert.equal(replies.length, 5);
  assert.partialDeepStrictEqual(replies, [
    { id: 1, result: { protocolVersion: "2025-03-26" } },
    { error: { code: -32700 } },
    { id: "long", error: { code: -32600 } },
    [{ id: 2, result: {} }],
    { id: 3, error: { code: -32601 } },
  ]);
});

test("with nothing to serve, it fails at once and prints no message", async () => {
  const broken = folderWith({ "a.md": "# A\n", "pressgate.toml": "[actoins]\n" });
  for (const [args, reason] of [
    [[], /name a folder/],
    [[broken], /pressgate\.toml:1: unknown field/],
  ] as const) {
    const { status, stdout, stderr } = await pressgate(["mcp", ...args], { input: request(1, "ping") });
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, reason);
  }
});
