// A marker in each private place, and a search for it in all that leaves: KV, public responses and logs.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { after, test } from "node:test";
import { Admin, send } from "../auth/support/calls.ts";
import { Mailjet } from "../editorial/support/mailjet.ts";
import { confirmed, fromTemplate } from "../editorial/support/publication.ts";
import { Agent, confirm, eventually, filesIn, folderWith, ROOT, succeeds, Workbench } from "../support/index.ts";
import { faultyTenant } from "./support/wrappers.ts";

/** What each marker is, by its place. */
const [hidden, shown, secrets]: Record<string, string>[] = [{}, {}, {}];

/** One word of consonants, so that no tokenizer splits it and no stemmer or typo correction turns it into another. */
function marker(markers: Record<string, string>, place: string): string {
  const letters = [...createHash("sha256").update(place).digest().subarray(0, 16)].map(
    (byte) => "bcfghjkmnpqtvwxz"[byte % 16],
  );
  return (markers[place] = letters.join(""));
}
const hide = (place: string): string => marker(hidden, place);
const show = (place: string): string => marker(shown, place);

/** The places whose markers are in the text, as they are or in base64 or hex. */
function found(markers: Record<string, string>, text: string): string[] {
  const decoded = (text.match(/[\w+/-]{20,}/g) ?? []).flatMap((word) => [
    ...[0, 1, 2, 3].map((skipped) => Buffer.from(word.slice(skipped), "base64")),
    Buffer.from(word, "hex"),
  ]);
  const all = [text, ...decoded.map((bytes) => bytes.toString("latin1"))].join("\n").toLowerCase();
  return Object.keys(markers).filter((place) => all.includes(markers[place].toLowerCase()));
}

const mailjet = await new Mailjet(marker(secrets, "Mailjet's keys")).listen();
const [storage, kvWrites] = [folderWith(), [] as string[]];
const bench = await Workbench.start({
  storage,
  vars: { tenant: { PROVIDERS_DEFAULT: JSON.stringify({ mailjet: mailjet.settings }) } },
  adapt: (workers) => [
    workers.public,
    workers.private,
    faultyTenant(workers.tenant, (key, value) => void kvWrites.push(`${key} ${value.toString("latin1")}`)),
  ],
});
after(() => Promise.all([bench.stop(), mailjet[Symbol.asyncDispose]()]));

const church = join(ROOT, "cli/templates/church");
const page = (front: string, body: string): string => `---\n${front}\n---\n${body}\n`;
// The stand-in refuses the webhook's calls, so that their failure is logged.
const policy = `${filesIn(church)["pressgate.toml"]}
cost = { kind = "text", allow = ["read", "write"] }
[types.memo]
folder = "memos"
extensions = ["md"]
allow = ["read"]
fields.body = { kind = "markdown", allow = ["read"] }
[webhook]
url = "${mailjet.origin}/${hide("the webhook's URL")}"
`.replace("[actions]", '[actions]\napprove = "client"');
const files = {
  "pressgate.toml": policy,
  "live.md": page(
    `title: ${show("a title")}\ndescription: ${show("a public field")}\ncost: ${hide("a field that is not public")}\nowner: ${hide("a field that the policy omits")}`,
    `${show("a body")} <!-- ${hide("a comment")} -->\n\nOpening hours.`,
  ),
  "unfinished.md": page(`title: ${hide("an imported draft")}\ndraft: true`, hidden["an imported draft"]),
  "unlisted.md": page(
    `title: ${hide("a page without discovery")}\npublicDiscovery: false`,
    hidden["a page without discovery"],
  ),
  "memos/memo.md": page("title: Memo", hide("a type that is not public")),
};
await bench.addSite("default", folderWith(files));
await succeeds(bench.cli(["plugin", "install", join(church, "plugins/sermons.plugin.json"), "--site", "default"]));

const admin = await Admin.logIn(bench);
const member = `${hide("a member")}@example.com` as const;
await admin.setRole("default", member, "owner");
await admin.setRole("default", `${hide("an invitation")}@example.com`, "viewer");
const consent = { scope: ["site.read", "site.write", "site.publish", "site.audience"] };
const agent = await bench.signIn(member, { consent, clientName: hide("a client's name in the audit log") });
const act = async (tool: string, args: Record<string, unknown>): Promise<any> => {
  const request = await agent.call(tool, args);
  await confirm(request.confirm_url, member);
  return request;
};

const { id } = await agent.call("fetch", { id: "live.md" });
const replacing = (expected_version: number, old: string, text: string) => ({
  id,
  expected_version,
  replace: [{ old, new: text }],
});
await agent.call("edit_content", {
  ...replacing(1, "Opening", hide("an old draft")),
  idempotency_key: marker(secrets, "an idempotency key"),
});
const edit = [replacing(2, hidden["an old draft"], show("a published edit"))];
const { plan_id, digest } = await agent.call("create_plan", {
  intent: hide("a plan's intent"),
  model: hide("a plan's model"),
  edit,
});
await agent.call("apply_plan", { plan_id, digest });
await agent.call("review_content", { plan_id, decision: "approve", note: hide("a review's note") });
await act("publish_content", { plan_id });
await agent.call("edit_content", replacing(3, "hours", hide("a live page's draft")));
await agent.call("create_plan", { intent: "Later", edit: [replacing(4, shown["a body"], hide("an unapplied plan"))] });
const fields = { title: hide("a new draft"), body: hidden["a new draft"] };
const draft = await agent.call("create_draft", { type: "page", fields, idempotency_key: "draft" });
await agent.call("unpublish_content", { ids: [id], reason: hide("a waiting request") });

const sermon = { passage: ["John 3"], speaker: "Wesley", staff_notes: hide("a plugin's field that is not public") };
await act("sermons__create", {
  fields: { ...sermon, title: hide("a plugin's draft") },
  idempotency_key: "unpublished",
});
const response = {
  sermon: "any",
  email: `${hide("a personal record")}@example.org`,
  message: hidden["a personal record"],
};
await act("sermons__record_response", { fields: response, idempotency_key: "response" });
await act("sermons__add", {
  fields: { ...sermon, title: show("a plugin's record") },
  published: true,
  idempotency_key: "published",
});

await bench.addSite("letter", await fromTemplate(), "default");
const publisher = await Agent.connect(`${bench.origin}/sites/letter/mcp`, { account: "publisher" });
const reader = { list: "weekly", email: `${marker(secrets, "a reader's address")}@example.org` };
await confirmed(publisher, "subscribe_contact", { ...reader, idempotency_key: "reader" });
mailjet.faults.push(["lists_of", "malformed"]);
await publisher.refusal("get_subscription", reader);
await agent.search(marker(secrets, "an editor's query"));
await agent.refusal("fetch", { id: marker(secrets, "a refused argument") });

Object.assign(secrets, {
  "the token key": bench.keys.tokenKey,
  "the signing key": bench.keys.grantKey.d,
  "the identity provider's secret": bench.keys.identityClientSecret,
  "an access token": agent.user!.tokens()!.access_token,
  "a refresh token": agent.user!.tokens()!.refresh_token,
  "a sign-in code": agent.user!.callback.get("code"),
  "a deploy token": await admin.deployToken("default"),
  "the webhook's secret": (await admin.do("/sites/default/commands/read_webhook_secret")).secret,
});
const everyPrivate = { ...hidden, ...secrets };

const visitor = await bench.anonymous();
await eventually(async () => assert.equal((await agent.call("get_overview")).public_copy, "up to date"));
await eventually(async () => assert.equal((await visitor.search(shown["a published edit"])).length, 1));
await eventually(async () => assert.equal((await visitor.call("sermons__research")).records.length, 1));

test("each marker was planted: the search finds it in the stores' files", () => {
  assert.deepEqual(found(hidden, Object.values(filesIn(storage, "latin1")).join("\n")), Object.keys(hidden));
  assert.ok(mailjet.lists.get(1)!.has(reader.email));
});

test("the search sees through base64 and hex", () => {
  for (const encoding of ["base64", "base64url", "hex"] as const) {
    assert.deepEqual(found(everyPrivate, Buffer.from(`{"a":"${hidden["a member"]}"}`).toString(encoding)), [
      "a member",
    ]);
  }
});

test("all that was ever written to KV has the public markers, and no other", () => {
  assert.deepEqual(found({ ...shown, ...everyPrivate }, kvWrites.join("\n")), Object.keys(shown));
});

// A segment's dictionary is an automaton, whose bytes don't spell its words. The public Worker decodes it.
test("the index knows the public markers, and no other", async () => {
  const known: string[] = [];
  for (const [place, query] of Object.entries({ ...shown, ...everyPrivate })) {
    const hits = [...(await visitor.search(query)), ...(await visitor.call("sermons__research", { query })).records];
    if (hits.length > 0) known.push(place);
  }
  assert.deepEqual(known, Object.keys(shown));
});

test("public responses have the public markers, and no other", async () => {
  const { client } = visitor;
  const { pages } = await visitor.call("list_pages");
  const { resources } = await client.listResources();
  const { records } = await visitor.call("sermons__research");
  const privateIds = await Promise.all(
    ["unfinished.md", "unlisted.md", "memos/memo.md"].map(async (path) => (await agent.call("fetch", { id: path })).id),
  );
  const ids = [id, draft.id, ...privateIds, "unfinished", "unlisted", "memos/memo"];
  const sections = [undefined, "body", "cost", "owner"];
  const paths = [
    "/health",
    "/llms.txt",
    "/sites/letter/llms.txt",
    ...ids.flatMap((name) => [`/pages/${name}.md`, `/pages/${name}.json`]),
  ];
  const unsigned = ["/", "/health", "/mcp", "/sites/default/access", "/.well-known/oauth-authorization-server"];
  const urls = [...paths.map((path) => bench.publicOrigin + path), ...unsigned.map((path) => bench.origin + path)];
  const responses = await Promise.all([
    client.listTools(),
    client.listPrompts(),
    client.listResourceTemplates(),
    client.getPrompt({ name: "sermons__study", arguments: { passage: "John 3" } }),
    visitor.call("sermons__read", { id: records[0].id }),
    ...Object.values(shown).map((query) => visitor.search(query)),
    ...resources.map(({ uri }) => client.readResource({ uri })),
    ...ids.flatMap((name) =>
      sections.map((section) => client.callTool({ name: "fetch", arguments: { id: name, section } })),
    ),
    ...urls.map((url) => send(url).then(({ headers, body }) => [[...headers], body])),
  ]);
  assert.deepEqual(
    found({ ...shown, ...everyPrivate }, JSON.stringify([pages, resources, records, responses])),
    Object.keys(shown),
  );
});

// Last, so that the logs cover the visitor's queries too.
test("the logs name tools and failing jobs, and have no marker at all", async () => {
  const expected = { "a tool": "edit_content", "a job": "call_webhook" };
  await eventually(() => assert.deepEqual(found(expected, bench.logs.join("\n")), Object.keys(expected)));
  assert.deepEqual(found({ ...shown, ...everyPrivate }, bench.logs.join("\n")), []);
});
