// backup and restore, from one installation into another.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpus, Dev, eventually, filesIn, folderWith, pressgate, STARTER_SITE, succeeds, type Agent } from "../support/index.ts";

const QUERIES = ["compost", "how do I save seeds", "async closures", "Rust 1.85.0", "security advisory for cargo"];
const hits = (agent: Agent) => Promise.all(QUERIES.map((query) => agent.search(query)));

async function exported(site: Dev) {
  const dir = folderWith();
  await succeeds(site.deploy(["export", dir]));
  return filesIn(dir);
}

async function seenByMembers(site: Dev) {
  const editor = await site.signIn("editor");
  const members = JSON.parse(await succeeds(site.cli(["member", "list", "--json"])));
  return {
    hits: await hits(editor),
    history: (await editor.call("get_history")).versions,
    roles: members.map(({ email, role }) => [email, role]),
  };
}

test("a backup restored into an empty installation gives the same content, history and search results", async () => {
  const file = join(folderWith(), "site.jsonl");
  const dir = folderWith(filesIn(corpus("rust-blog") ?? STARTER_SITE));
  if (corpus("rust-blog")) await succeeds(pressgate(["init", dir]));
  await using original = await Dev.start({ dir });
  const editor = await original.signIn("editor");
  const [{ id, version }] = (await hits(editor)).flat();
  await editor.call("edit_content", { id, expected_version: version, set: { title: "An unconfirmed title" } });
  await succeeds(original.cli(["member", "add", "new@example.com", "publisher"]));
  await succeeds(original.cli(["backup", file]));
  assert.equal(statSync(file).mode & 0o077, 0);
  assert.match((await original.cli(["backup", file])).stderr, /exists/);
  assert.match((await original.cli(["restore", file])).stderr, /has content/);
  assert.match((await original.deploy(["backup", `${file}.2`])).stderr, /FORBIDDEN/);
  assert.deepEqual(readdirSync(join(file, "..")), ["site.jsonl"]);

  await using empty = await Dev.start({ dir: folderWith({ "pressgate.toml": "" }) });
  const input = readFileSync(file, "utf8");
  const cutShort = await empty.cli(["restore", "-"], { input: input.slice(0, input.lastIndexOf('{"end"')) });
  assert.match(cutShort.stderr, /cut short/);
  assert.match(await succeeds(empty.cli(["restore", file])), /^Restored\./);

  assert.deepEqual(await exported(empty), await exported(original));
  const seen = await seenByMembers(empty);
  assert.deepEqual(seen, await seenByMembers(original));
  assert.partialDeepStrictEqual(seen.history, [{ id, author: "editor@example.com" }]);
  const expected = await hits(await original.anonymous());
  assert.ok(expected.flat().length > 0);
  await eventually(async () => assert.deepEqual(await hits(await empty.anonymous()), expected));
  assert.match(await succeeds(empty.cli(["audit", "--operation", "change_access"])), /Give new@example\.com the role/);
});
