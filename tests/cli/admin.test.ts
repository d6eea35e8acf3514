// login, site, member, token and audit, against one installation.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Agent, browserOf, Dev, eventually, folderWith, pressgate, STARTER_SITE, succeeds } from "../support/index.ts";

const site = await Dev.start();
after(() => site.stop());

const asOwner = (...args: string[]): Promise<string> => succeeds(site.cli(args));
const json = async (...args: string[]): Promise<any> => JSON.parse(await asOwner(...args, "--json"));

test("a login is private to its user, refreshes itself, and ends with logout", async () => {
  const account = "viewer";
  const file = join(await site.home(account), "logins-1.json");
  assert.equal(statSync(file).mode & 0o077, 0);

  const stored = JSON.parse(readFileSync(file, "utf8"));
  stored.logins[0].expires = 0;
  writeFileSync(file, JSON.stringify(stored));
  assert.match(await succeeds(site.cli(["site", "list"], { account })), /^default +default +viewer$/m);
  const refreshed = readFileSync(file, "utf8");
  assert.notEqual(JSON.parse(refreshed).logins[0].refresh_token, stored.logins[0].refresh_token);
  assert.match((await site.cli(["member", "list"], { account })).stderr, /FORBIDDEN/);

  await succeeds(site.cli(["logout"], { account }));
  assert.match((await site.cli(["site", "list"], { account })).stderr, /not signed in/);
  writeFileSync(file, refreshed);
  assert.match((await site.cli(["site", "list"], { account })).stderr, /the login has ended\. Run `pressgate login/);
});

test("a refused sign-in, or the wrong gateway, fails with the reason", async () => {
  const browser = browserOf("owner");
  const onLink = async (url: string): Promise<unknown> => {
    const consent = await browser.submit(await browser.open(url));
    return browser.submit(consent, {}, "[value=deny]");
  };
  assert.match((await pressgate(["login", site.origin], { onLink })).stderr, /the sign-in was refused/);
  assert.match((await pressgate(["login", site.publicOrigin])).stderr, /private gateway/);
});

test("a member is invited, joins, and is removed", async () => {
  const email = "new@example.com";
  const entry = async (): Promise<unknown> =>
    (await json("member", "list")).find((member: any) => member.email === email);
  await asOwner("member", "add", email, "editor");
  assert.deepEqual(await entry(), { email, role: "editor", joined: false });
  await site.signIn(email);
  assert.deepEqual(await entry(), { email, role: "editor", joined: true });
  await asOwner("member", "remove", email);
  assert.equal(await entry(), undefined);
});

test("a deploy token imports, publishes only if it was made to, and stops when revoked", async () => {
  const dir = folderWith({ "ci.md": "---\ntitle: From CI\n---\n" });
  const token = (await asOwner("token", "create", "ci", "--days", "7")).trim();
  assert.partialDeepStrictEqual(await json("token", "list"), [{ label: "ci", may_publish: false }]);
  await succeeds(site.deploy(["import", dir], token));
  assert.match((await site.deploy(["import", dir, "--publish"], token)).stderr, /FORBIDDEN/);
  assert.match((await site.deploy(["member", "list"], token)).stderr, /FORBIDDEN/);
  await asOwner("token", "revoke", "ci");
  assert.match((await site.deploy(["import", dir], token)).stderr, /UNAUTHENTICATED/);
});

test("a second site gets its own policy, pages and URL", async () => {
  await asOwner("site", "create", "second", "--tenant", "default");
  assert.deepEqual(
    (await json("site", "list")).map(({ name }: any) => name),
    ["default", "second"],
  );
  const apply = ["site", "apply", STARTER_SITE, "--site", "second"];
  const difference = await asOwner(...apply, "--dry-run");
  assert.match(difference, /^- .*post/m);
  assert.ok((await asOwner(...apply)).startsWith(difference));
  assert.match(await asOwner(...apply), /has this policy already/);

  await asOwner("import", join(STARTER_SITE, "about.md"), "--publish", "--site", "second");
  await eventually(async () => {
    const visitor = await Agent.connect(`${site.publicOrigin}/sites/second/mcp`);
    assert.deepEqual(
      (await visitor.search("compost")).map((hit) => hit.title),
      ["About this blog"],
    );
  });
});

test("with --json, a change prints one value and nothing else", async () => {
  const site = ["--site", "third"];
  assert.deepEqual(await json("site", "create", "third", "--tenant", "default"), {
    name: "third",
    tenant: "default",
    role: "owner",
  });
  assert.partialDeepStrictEqual(await json("site", "apply", STARTER_SITE, ...site), { applied: true, loosens: true });
  assert.match((await json("token", "create", "ci", ...site)).token, /^pgd_/);
  assert.deepEqual(Object.keys(await json("token", "revoke", "ci", ...site)), ["message"]);
  assert.deepEqual(Object.keys(await json("site", "webhook-secret", ...site)), ["secret"]);
});

test("purge erases a text or a page, and reindex keeps the rest", async () => {
  const [visitor, viewer] = await Promise.all([site.anonymous(), site.signIn("viewer")]);
  assert.equal((await visitor.search("parsnips")).length, 1);
  await succeeds(site.cli(["site", "purge", "--text", "-"], { input: "parsnips\n" }));
  await asOwner("site", "purge", "--page", "posts/planting-garlic.md");
  await asOwner("site", "reindex");
  assert.deepEqual(await viewer.search("parsnips garlic"), []);
  await eventually(async () => assert.deepEqual(await visitor.search("parsnips"), []));
  assert.equal((await visitor.search("envelopes"))[0].title, "Saving seeds");
});

test("audit filters its entries, and its CSV keeps a client's name as text", async () => {
  const editor = await site.signIn("editor", { clientName: "=SUM(1,2)" });
  await editor.search("compost");
  await editor.refusal("unpublish_content", { ids: ["none"], reason: "None" });

  const filter = ["audit", "--actor", "editor@example.com", "--since", "1h"];
  assert.partialDeepStrictEqual(await json(...filter), [{ operation: "unpublish_content" }, { operation: "search" }]);
  assert.equal((await json(...filter, "--operation", "search")).length, 1);
  assert.equal((await json(...filter, "--limit", "1")).length, 1);
  assert.deepEqual(await json("audit", "--until", "2001-01-01"), []);

  const [header, row, end] = (await asOwner(...filter, "--refused", "--csv")).split("\r\n");
  assert.equal(header, '"time","who","client","channel","operation","outcome","detail"');
  assert.match(row, /^"[\d:TZ-]+","editor@example\.com","'=SUM\(1,2\)","mcp","unpublish_content","FORBIDDEN",/);
  assert.equal(end, "");
});
