// The church template and its sermons plugin, through real clients, the CLI and the console.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { browserOf, Dev, eventually, folderWith, pressgate, ROOT, succeeds, type Agent } from "../support/index.ts";

const dir = folderWith();
await succeeds(pressgate(["init", dir, "--template", "church"]));
const site = await Dev.start({ dir });
after(() => site.stop());
const [visitor, viewer, editor, publisher, owner] = [
  await site.anonymous(),
  await site.signIn("viewer"),
  await site.signIn("editor"),
  await site.signIn("publisher"),
  await site.signIn("owner", { consent: { scope: ["site.read", "site.audience"] } }),
];

const sorted = (_key, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
const signedFile = join(dir, "plugins/sermons.plugin.json");
const digest = createHash("sha256").update(JSON.stringify(JSON.parse(readFileSync(signedFile, "utf8")), sorted)).digest("hex");

const titles = async (args) => (await visitor.call("sermons__research", args)).records.map(({ fields }) => fields.title);
const pluginTools = async (agent: Agent) => (await agent.toolNames()).filter((name) => name.includes("__")).map((name) => name.split("__")[1]);

async function inboxesWith(request: string): Promise<string[]> {
  const roles = ["viewer", "editor", "publisher", "owner"] as const;
  const inboxes = await Promise.all(roles.map((role) => browserOf(role).open(`${site.origin}/sites/default`)));
  return roles.filter((_, index) => inboxes[index].document.querySelector(`a[href="${new URL(request).pathname}"]`));
}

for (const era of ["auto", "legacy"] as const) {
  test(`anyone researches sermons and gets the digest (${era})`, async () => {
    const agent = await site.anonymous({ era });
    const { records, provenance } = await agent.call("sermons__research", { passage: "Matthew 5", speaker: "wesley" });
    assert.deepEqual(provenance, { plugin: "sermons", version: 1, digest });
    assert.equal(records[0].fields.series, "The Sermon on the Mount");

    const { resourceTemplates } = await agent.client.listResourceTemplates();
    const { uriTemplate } = resourceTemplates.find(({ name }) => name === "sermons__sermon")!;
    const { contents } = await agent.client.readResource({ uri: uriTemplate.replace("{id}", records[0].id) });
    assert.partialDeepStrictEqual(JSON.parse(contents[0].text), { ...records[0], provenance });

    assert.partialDeepStrictEqual((await agent.client.listPrompts()).prompts, [{ name: "sermons__study" }]);
    const prompt = await agent.client.getPrompt({ name: "sermons__study", arguments: { passage: "Luke 16" } });
    assert.match(prompt.messages[0].content.text, /^Prepare a study of Luke 16 for a small group/);
    assert.deepEqual(prompt._meta?.provenance, provenance);
    await assert.rejects(agent.client.getPrompt({ name: "sermons__study" }), /`passage` is required/);
  });
}

test("each role discovers only the entries that it may use", async () => {
  assert.deepEqual(await pluginTools(visitor), ["read", "research"]);
  assert.deepEqual(await pluginTools(viewer), ["find", "get"]);
  assert.deepEqual(await pluginTools(editor), ["create", "find", "get", "update"]);
  assert.deepEqual(await pluginTools(publisher), ["add", "create", "find", "get", "publish", "update"]);
  assert.ok((await pluginTools(owner)).includes("list_responses"));
  await assert.rejects(visitor.call("sermons__find"), /Unknown tool/);
});

test("an editor creates a record, and it is public only once a publisher has confirmed that", async () => {
  const fields = { title: "Salvation by <b>Faith</b>", passage: ["Ephesians 2:8"], speaker: "John Wesley" };
  assert.match(await viewer.refusal("sermons__create", { fields, idempotency_key: "a" }), /^FORBIDDEN/);
  const { id, confirm_url } = await editor.call("sermons__create", { fields, idempotency_key: "a" });
  assert.equal((await browserOf("viewer").open(confirm_url)).status, 403);
  assert.deepEqual(await inboxesWith(confirm_url), ["editor", "publisher", "owner"]);
  assert.match((await browserOf("editor").open(confirm_url)).document.textContent, /Salvation by <b>Faith<\/b>/);
  await browserOf("editor").allow(confirm_url);
  assert.partialDeepStrictEqual(await viewer.call("sermons__get", { id }), { fields, state: "draft" });
  assert.deepEqual(await viewer.search("salvation"), []);

  const publishing = { id, expected_version: 1, published: true };
  assert.match(await editor.refusal("sermons__publish", publishing), /^FORBIDDEN/);
  const request = await publisher.call("sermons__publish", publishing);
  assert.deepEqual(await titles({ passage: "Ephesians" }), []);
  assert.deepEqual(await inboxesWith(request.confirm_url), ["publisher", "owner"]);
  await browserOf("publisher").allow(request.confirm_url);
  await eventually(async () => assert.deepEqual(await titles({ passage: "Ephesians" }), [fields.title]));
  assert.deepEqual(await visitor.search("salvation"), []);
});

test("only an owner reads responses, and only while an owner", async () => {
  const fields = { sermon: "any", email: "listener@example.com", message: "Please call me." };
  const { confirm_url } = await owner.call("sermons__record_response", { fields, idempotency_key: "a" });
  assert.equal((await browserOf("publisher").open(confirm_url)).status, 403);
  await browserOf("owner").allow(confirm_url);
  for (const agent of [viewer, editor, publisher]) {
    assert.match(await agent.refusal("sermons__list_responses"), /^FORBIDDEN: .* needs the role owner/);
  }

  const email = "second@example.com";
  await succeeds(site.cli(["member", "set", email, "owner"]));
  const second = await site.signIn(email, { consent: { scope: ["site.read", "site.audience"] } });
  assert.deepEqual((await second.call("sermons__list_responses")).records[0].fields, fields);
  await succeeds(site.cli(["member", "set", email, "publisher"]));
  assert.match(await second.refusal("sermons__list_responses"), /^FORBIDDEN/);
});

test("disabling withdraws a plugin from both gateways, and enabling brings its records back", async () => {
  await succeeds(site.cli(["plugin", "disable", "sermons"]));
  assert.deepEqual(await pluginTools(editor), []);
  await eventually(async () => assert.deepEqual(await pluginTools(await site.anonymous()), []));
  assert.match(await succeeds(site.cli(["plugin", "list"])), /^sermons +1 +church-template +disabled +\d/m);
  await succeeds(site.cli(["plugin", "enable", "sermons"]));
  await eventually(async () => assert.deepEqual(await titles({ query: "money" }), ["The Use of Money"]));
});

test("the manual's own plugin is signed, trusted, installed and upgraded", async () => {
  const [source] = readFileSync(join(ROOT, "docs/plugins.md"), "utf8").match(/(?<=```toml\n).*?(?=```)/s)!;
  const work = folderWith({ "recipes.toml": `\ufeff${source.replaceAll("\n", "\r\n")}` });
  const [key, manifest, signed] = ["key", "recipes.toml", "recipes.plugin.json"].map((name) => join(work, name));
  const publicKey = (await succeeds(pressgate(["plugin", "keygen", key]))).trim();
  assert.equal(statSync(key).mode & 0o077, 0);
  assert.match((await pressgate(["plugin", "keygen", key])).stderr, /never replaced/);
  await succeeds(pressgate(["plugin", "sign", manifest, "--key", key]));
  assert.match((await site.cli(["plugin", "install", signed])).stderr, /does not trust/);

  const policy = readFileSync(join(dir, "pressgate.toml"), "utf8");
  writeFileSync(join(work, "pressgate.toml"), policy.replace("[plugins.publishers]", `$&\nkitchen = "${publicKey}"`));
  await succeeds(site.cli(["site", "apply", work]));
  const genuine = readFileSync(signed, "utf8");
  writeFileSync(signed, genuine.replace("Find a recipe", "Find a secret"));
  assert.match((await site.cli(["plugin", "install", signed])).stderr, /signature does not match/);
  writeFileSync(signed, genuine.replaceAll("\n", "\r\n"));
  assert.match((await site.cli(["plugin", "install", signed])).stderr, /Anyone can search recipes/);

  writeFileSync(manifest, source.replace("version = 1", "version = 2"));
  await succeeds(pressgate(["plugin", "sign", manifest, "--key", key]));
  await succeeds(site.cli(["plugin", "upgrade", signed]));
  await eventually(async () => assert.equal((await visitor.call("recipes__find")).provenance.version, 2));
});
