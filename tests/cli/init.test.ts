import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, pressgate, STARTER_SITE, succeeds } from "../support/index.ts";

test("init says what it assumed, and never replaces a policy", async () => {
  const dir = folderWith({ "hugo.toml": 'baseURL = "https://example.com/"', "content/posts/Hello World.md": "Hi" });
  const said = await succeeds(pressgate(["init", dir]));
  assert.match(said, /The generator is hugo, going by hugo\.toml/);
  assert.match(said, /at https:\/\/example\.com\/posts\/hello-world\//);

  const written = readFileSync(join(dir, "pressgate.toml"), "utf8");
  assert.match(written, /^publish = "person"\nunpublish = "person"$/m);
  assert.match((await pressgate(["init", dir])).stderr, /exists already/);
  assert.equal(readFileSync(join(dir, "pressgate.toml"), "utf8"), written);
});

test("init names a bad file with its line, and still writes the policy", async () => {
  const dir = folderWith({ "good.md": "Hi", "bad\u001b[2J.md": "Hi", "worse.md": "---\ntitle: A\ntitle: B\n---\n" });
  const { status, stdout, stderr } = await pressgate(["init", dir, "--json"]);
  assert.equal(status, 1);
  assert.partialDeepStrictEqual(JSON.parse(stdout).failed, [{ path: "worse.md", line: 3 }]);
  assert.match(stderr, /^worse\.md:3: invalid YAML/m);
  assert.match(stderr, /^bad\\u001b\[2J\.md: a path is relative/m);
  assert.ok(readdirSync(dir).includes("pressgate.toml"));
});

test("a template fills an empty folder, and no other", async () => {
  const dir = join(folderWith(), "new");
  assert.match((await pressgate(["init", dir])).stderr, /no folder .*--template blog/);
  await succeeds(pressgate(["init", dir, "--template", "blog"]));
  assert.deepEqual(readdirSync(dir, { recursive: true }), readdirSync(STARTER_SITE, { recursive: true }));

  const used = folderWith({ "about.md": "Mine" });
  assert.equal((await pressgate(["init", used, "--template", "blog"])).status, 1);
  assert.equal(readFileSync(join(used, "about.md"), "utf8"), "Mine");
  assert.match((await pressgate(["init", folderWith()])).stderr, /has no Markdown.*--template blog/);
});
