import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Dev, eventually, folderWith, isFree, pressgate, run, succeeds, write } from "../support/index.ts";

const PAGES = { "bees.md": "---\ntitle: Bees\n---\nBees need water.\n", "wasps.md": "# Wasps\n\nWasps eat aphids.\n" };

function contentsOf(folder: string): Record<string, string> {
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

async function descendantsOf(pid: number): Promise<number[]> {
  const table = (await succeeds(run("ps", ["-A", "-o", "pid=", "-o", "ppid="]))).trim().split("\n");
  const rows = table.map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent: number): number[] =>
    rows.filter((row) => row[1] === parent).flatMap(([id]) => [id, ...below(id)]);
  return below(pid);
}

/** A process that has ended may linger as a zombie until it is adopted. */
async function areGone(pids: number[]): Promise<void> {
  const { stdout } = await run("ps", ["-o", "stat=", "-p", pids.join(",")]);
  assert.deepEqual(
    stdout.split(/\s+/).filter((state) => state && !state.startsWith("Z")),
    [],
  );
}

test("a folder without a policy is searchable, cannot be written to, and is left as it was", async () => {
  const dir = folderWith(PAGES);
  await using site = await Dev.start({ dir });
  const { token, ...urls } = site.announced;
  assert.deepEqual(urls, { public_mcp: site.publicMcp, private_mcp: site.privateMcp, console: site.origin });

  const [hit] = await (await site.anonymous()).search("aphids");
  assert.deepEqual([hit.title, hit.url], ["Wasps", "/wasps/"]);
  const owner = await site.signIn("owner");
  assert.match(
    await owner.refusal("edit_content", { id: hit.id, expected_version: 1, set: { body: "" } }),
    /^FORBIDDEN/,
  );

  const { stdout, stderr } = await site.stop();
  assert.equal(stdout.trim().split("\n").length, 1);
  assert.ok(!stderr.includes(token));
  assert.deepEqual(contentsOf(dir), PAGES);
  for (const name of ["keys.json", "deploy-token", "storage"])
    assert.equal(statSync(join(site.state, name)).mode & 0o077, 0);
});

test("drafts, roles and tokens survive a restart, even on other ports, and changed files are read", async () => {
  const dir = folderWith(PAGES);
  await succeeds(pressgate(["init", dir]));
  await using first = await Dev.start({ dir });
  const editor = await first.signIn("editor");
  const [{ id, version }] = await editor.search("bees");
  await editor.call("edit_content", { id, expected_version: version, replace: [{ old: "water", new: "clover" }] });
  await succeeds(first.cli(["member", "set", "publisher@example.com", "viewer"]));
  await first.stop();

  write(dir, { "wasps.md": "# Wasps\n\nWasps build paper nests.\n" });
  await using samePorts = await Dev.start({ dir, state: first.state, port: first.port });
  assert.match((await editor.call("fetch", { id })).text, /clover/);
  await samePorts.stop();

  await using otherPorts = await Dev.start({ dir, state: first.state });
  assert.equal(otherPorts.announced.token, first.announced.token);
  const [visitor, demoted] = await Promise.all([otherPorts.anonymous(), otherPorts.signIn("publisher")]);
  assert.match((await demoted.call("fetch", { id })).text, /clover/);
  assert.ok(!(await demoted.toolNames()).includes("edit_content"));
  assert.match((await visitor.call("fetch", { id })).text, /water/);
  assert.equal((await visitor.search("paper nests"))[0].title, "Wasps");
});

test("a second stack is refused the first one's ports and state", async () => {
  await using site = await Dev.start();
  await assert.rejects(
    Dev.start({ port: site.port + 1 }),
    /cannot listen on port \d+\. Choose three others with --port/,
  );
  await assert.rejects(Dev.start({ state: site.state }), /another `pressgate dev` or `mcp` is using .*, at http:/);
});

for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"] as const) {
  test(`${signal} leaves no process and no port behind`, async () => {
    const site = await Dev.start({ dir: folderWith(PAGES) });
    const started = await descendantsOf(site.process.child.pid!);
    assert.ok(started.length >= 2, "Node and workerd");
    assert.equal((await site.stop(signal)).status, signal === "SIGKILL" ? null : 0);
    await eventually(() => areGone(started));
    // A process shows as ended while its last threads are still closing its sockets.
    for (const offset of [0, 1, 2]) await eventually(async () => assert.ok(await isFree(site.port + offset)));
  });
}

test("if Node dies, workerd is stopped and the command fails", async () => {
  const site = await Dev.start({ dir: folderWith(PAGES) });
  const started = await descendantsOf(site.process.child.pid!);
  process.kill(started[0], "SIGKILL");
  const { status, stderr } = await site.process.finished;
  assert.equal(status, 1);
  assert.match(stderr, /the local stack has stopped/);
  await eventually(() => areGone(started));
});

test("a misspelt key in pressgate.toml stops it, with the line", async () => {
  const dir = folderWith({ ...PAGES, "pressgate.toml": '[actions]\npublish = "person"\nunpublsh = "person"\n' });
  await assert.rejects(Dev.start({ dir }), /status 1[^]*pressgate\.toml:3: unknown field `unpublsh`/);
});
