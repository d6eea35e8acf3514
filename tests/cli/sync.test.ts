// A folder and a site that both change. The tests share the two, and each has its own pages.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { Dev, eventually, filesIn, folderWith, pressgate, run, succeeds, write, type Finished } from "../support/index.ts";
import { Publisher } from "./publisher.ts";

const WINDOWS = "\uFEFF---\r\n# Keep me\r\ntitle:   'Old'\r\ntags: [ a,b ]\r\n---\r\nText  \r\nwith no last line end";

function page(...paragraphs: string[]): string {
  return `---\ntitle: A page\n---\n${paragraphs.join("\n\n")}\n`;
}

const dir = folderWith({ "windows.md": WINDOWS, "own-draft.md": "---\ntitle: Mine\ndraft: true\n---\n" });
await succeeds(pressgate(["init", dir]));
const site = await Dev.start({ dir });
after(() => site.stop());
const publisher = await Publisher.of(site);

async function summaryOf(...args: string[]): Promise<Record<string, any>> {
  return JSON.parse(await succeeds(site.deploy([...args, "--json"])));
}

function push(files: Record<string, string>, ...options: string[]): Promise<Record<string, any>> {
  write(dir, files);
  return summaryOf("import", dir, "--publish", ...options);
}

async function exported(...options: string[]): Promise<Record<string, string>> {
  const folder = join(folderWith(), "new");
  await summaryOf("export", folder, ...options);
  return filesIn(folder);
}

async function complaintOf(...args: string[]): Promise<string> {
  const { status, stderr } = await site.deploy(args);
  assert.equal(status, 1, stderr);
  return stderr;
}

test("a changed field alters only its own line, and only once it is published", async () => {
  await publisher.edit("windows.md", { set: { title: "New" } });
  assert.deepEqual(await exported(), { "windows.md": WINDOWS });
  const drafts = await exported("--drafts");
  assert.deepEqual(Object.keys(drafts), ["own-draft.md", "windows.md"]);

  await publisher.publish("windows.md");
  const before = filesIn(dir);
  assert.partialDeepStrictEqual(await summaryOf("export", dir), { written: 1, removed: 0 });
  assert.deepEqual(filesIn(dir), { ...before, "windows.md": drafts["windows.md"] });
  assert.match(drafts["windows.md"], /title: +['"]?New/);
  assert.equal(drafts["windows.md"].replace(/title:[^\r]*/, "title:   'Old'"), WINDOWS);
  assert.partialDeepStrictEqual(await push({}), { released: 0 });
});

test("an export takes an unpublished page off, moves a moved one, and clears the drafts that it wrote", async () => {
  await push({ "gone/soon.md": page("Soon gone."), "here.md": page("Moving.") });
  await publisher.unpublish("gone/soon.md");
  await publisher.move("here.md", "there.md");
  await publisher.publish("there.md");
  const fields = { title: "Unconfirmed", body: "Text." };
  await publisher.agent.call("create_draft", { type: "page", path: "idea.md", fields, idempotency_key: "idea" });
  assert.match((await site.deploy(["import", dir, "--publish"])).stderr, /^gone\/soon\.md: held, because a person/m);

  await summaryOf("export", dir, "--drafts");
  assert.ok("idea.md" in filesIn(dir));
  await summaryOf("export", dir);
  const files = filesIn(dir);
  assert.deepEqual(Object.keys(files), ["_redirects", "own-draft.md", "pressgate.toml", "there.md", "windows.md"]);
  assert.match(files["_redirects"], /^\/here\/ \/there\/ 301$/m);
  const { created, released, removed } = await push({}, "--prune");
  assert.deepEqual([created, released, removed], [0, 0, []]);
});

test("a conflict overwrites nothing in either direction, until --prefer settles it", async () => {
  for (const [side, winner] of [
    ["files", "Mine."],
    ["site", "Theirs."],
  ]) {
    const path = `${side}.md`;
    await push({ [path]: page("Disputed.") });
    await publisher.replace(path, "Disputed.", "Theirs.");
    await publisher.publish(path);
    write(dir, { [path]: page("Mine.") });
    for (const option of ["--dry-run", "--publish"]) assert.match(await complaintOf("import", dir, option), /CONFLICT.*--prefer/);
    assert.match(await complaintOf("export", dir), /CONFLICT/);
    assert.deepEqual([filesIn(dir)[path], (await exported())[path]], [page("Mine."), page("Theirs.")]);

    await push({}, "--prefer", side);
    await summaryOf("export", dir);
    assert.deepEqual([filesIn(dir)[path], (await exported())[path]], [page(winner), page(winner)]);
  }
});

test("changes in different places merge, and the import says what it holds", async () => {
  await push({ "both.md": page("First.", "Last.") });
  await publisher.replace("both.md", "First.", "Theirs.");
  await publisher.publish("both.md");
  const { held } = await push({ "both.md": page("First.", "Mine.") });
  assert.deepEqual(held, [{ path: "both.md", reason: "lacks_published_change" }]);
  await publisher.publish("both.md");
  await summaryOf("export", dir);
  assert.equal(filesIn(dir)["both.md"], page("Theirs.", "Mine."));

  write(dir, { "both.md": page("Theirs.", "Mine again.") });
  assert.equal((await push({})).released, 1);
  write(dir, { "both.md": page("Theirs.", "Not yet imported.") });
  assert.deepEqual((await summaryOf("export", dir)).kept, ["both.md"]);
});

test("a renamed file keeps its id, and a removed one is reported until --prune takes it down", async () => {
  await push({ "before.md": page("Renamed."), "removed.md": page("Removed.") });
  const { id } = await publisher.draft("before.md");
  renameSync(join(dir, "before.md"), join(dir, "after.md"));
  rmSync(join(dir, "removed.md"));
  const { created, removed } = await push({});
  assert.deepEqual([created, removed, (await publisher.draft("after.md")).id], [0, ["removed.md"], id]);
  assert.equal((await summaryOf("import", join(dir, "after.md"), "--prune")).released, 0);
  assert.match(await complaintOf("import", folderWith({ "other.md": "" }), "--prune"), /needs a pressgate\.toml/);
  assert.ok("removed.md" in (await exported()));
  assert.equal((await push({}, "--prune")).released, 1);
  assert.ok(!("removed.md" in (await exported())));
});

test("a file that is renamed and edited at once keeps its id too", async () => {
  const kept = ["Sow", "Thin", "Lift"].map((verb) => `${verb} the parsnips once the soil is ready for it, and not before.`);
  await push({ "roots.md": page(...kept, "Old.") });
  const { id } = await publisher.draft("roots.md");
  rmSync(join(dir, "roots.md"));
  assert.partialDeepStrictEqual(await push({ "parsnips.md": page(...kept, "New.") }), { created: 0, updated: 1 });
  assert.equal((await publisher.draft("parsnips.md")).id, id);
});

test("an unpublished page stays down when its file is renamed and edited", async () => {
  const kept = ["Soak", "Peel", "Boil"].map((verb) => `${verb} the salsify for as long as the old recipe says, and no longer.`);
  await push({ "retracted.md": page(...kept, "Old.") });
  const { id } = await publisher.draft("retracted.md");
  await publisher.unpublish("retracted.md");
  rmSync(join(dir, "retracted.md"));
  const { created, held } = await push({ "salsify.md": page(...kept, "New.") });
  assert.deepEqual([created, held], [0, [{ path: "salsify.md", reason: "unpublished" }]]);
  assert.equal((await publisher.draft("salsify.md")).id, id);
  await summaryOf("export", dir);
});

test("a page that a person published comes down when its file inherits a draft flag", async () => {
  await push({ "offers/_index.md": page("Offers."), "offers/tea.md": page("Cheap.") });
  await publisher.replace("offers/tea.md", "Cheap.", "Cheaper.");
  await publisher.publish("offers/tea.md");
  await summaryOf("export", dir);
  await push({});
  await push({ "offers/_index.md": "---\ncascade:\n  draft: true\n---\n" });
  assert.ok(!("offers/tea.md" in (await exported())));
});

test("an export keeps an unpublished index file that holds other files back", async () => {
  const index = (draft: boolean): string => `---\ndraft: ${draft}\ncascade:\n  draft: true\n---\n`;
  await push({ "members/_index.md": index(false), "members/list.md": page("Names.") });
  await publisher.unpublish("members/_index.md");
  assert.match(await complaintOf("export", dir), /^members\/_index\.md: .*members\/list\.md would become public/m);
  await push({ "members/_index.md": index(true) });
  await summaryOf("export", dir);
  assert.equal(filesIn(dir)["members/_index.md"], index(true));
});

test("a file that is in conflict still takes its page down, even if it was renamed", async () => {
  const kept = ["Dig", "Wash", "Store"].map((verb) => `${verb} the celeriac before the first hard frost of the winter comes.`);
  await push({ "celeriac.md": page(...kept, "Disputed.") });
  await publisher.replace("celeriac.md", "Disputed.", "Theirs.");
  rmSync(join(dir, "celeriac.md"));
  write(dir, { "drafts/celeriac.md": page(...kept, "Mine.") });
  assert.match(await complaintOf("import", dir, "--publish"), /CONFLICT/);
  assert.ok(!("celeriac.md" in (await exported())));
  await push({}, "--prefer", "files");
});

test("other line ends are a conflict for neither export nor import", async () => {
  await push({ "ends.md": page("First.", "Last.") });
  await publisher.replace("ends.md", "First.", "Theirs.");
  await publisher.publish("ends.md");
  const resaved = { "ends.md": page("First.", "Last.").replaceAll("\n", "\r\n") };
  for (const save of [() => write(dir, resaved), async () => assert.deepEqual((await push(resaved)).held, [])]) {
    await save();
    await summaryOf("export", dir);
    assert.equal(filesIn(dir)["ends.md"], page("Theirs.", "Last."));
  }
});

test("a deploy token exports drafts only if it was made to", async () => {
  const exportWith = async (...powers: string[]): Promise<Finished> => {
    const token = await succeeds(site.cli(["token", "create", "preview", ...powers]));
    await succeeds(site.deploy(["export", folderWith()], token));
    return site.deploy(["export", folderWith(), "--drafts"], token);
  };
  assert.match((await exportWith("--publish")).stderr, /FORBIDDEN.*drafts\.export/);
  await succeeds(exportWith("--drafts"));
});

test("a late job reverts nothing, and a revert that was committed goes through", async () => {
  const repository = folderWith({ "pressgate.toml": filesIn(dir)["pressgate.toml"] });
  const git = (day: number, ...args: string[]): Promise<string> => {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    const env = { GIT_COMMITTER_DATE: `2020-01-0${day}T00:00:00Z` };
    return succeeds(run("git", ["-C", repository, ...identity, ...args], { env }));
  };
  await git(1, "init");
  for (const [index, body] of ["One.", "Two.", "Three.", "One.", "Five.", "One."].entries()) {
    write(repository, { "ci.md": page(body) });
    await git(index + 1, "add", ".");
    await git(index + 1, "commit", "-m", body);
    await git(index + 1, "tag", `day${index + 1}`);
  }
  const jobs = [[1, 0, "One."], [3, 0, "Three."], [2, 1, "Three."], [4, 0, "One."], [6, 0, "One."], [5, 1, "One."]] as const;
  for (const [day, status, body] of jobs) {
    await git(day, "checkout", `day${day}`);
    const job = await site.deploy(["import", repository, "--publish"]);
    assert.deepEqual([job.status, (await exported())["ci.md"]], [status, page(body)], job.stderr);
  }
});

test("an export follows no link out of its folder", async () => {
  await push({ "linked/inside.md": page("Inside.") });
  const [folder, outside] = [folderWith(), folderWith({ "target.md": WINDOWS })];
  symlinkSync(outside, join(folder, "linked"));
  symlinkSync(join(outside, "target.md"), join(folder, "windows.md"));
  assert.match(await complaintOf("export", folder), /2 files could not be exported/);
  assert.deepEqual(filesIn(outside), { "target.md": WINDOWS });
});

test("a publish calls the webhook, signed, and tries again after a redirect and after silence", async () => {
  const calls: { request: IncomingMessage; body: string }[] = [];
  await using server = createServer(async (request, response) => {
    calls.push({ request, body: await text(request) });
    if (calls.length === 2) return;
    response.writeHead(calls.length === 1 ? 307 : 204, { location: "/elsewhere", connection: "close" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`;
  appendFileSync(join(dir, "pressgate.toml"), `\n[webhook]\nurl = "${url}"\n`);
  await succeeds(site.cli(["site", "apply", dir]));
  const secret = (await succeeds(site.cli(["site", "webhook-secret"]))).trim().replace(/^whsec_/, "");

  await push({ "hooked.md": page("Hooked.") });
  await eventually(() => assert.equal(calls.length, 3), 60);
  for (const { request, body } of calls) {
    const signed = `${calls[0].request.headers["webhook-id"]}.${request.headers["webhook-timestamp"]}.${body}`;
    const signature = createHmac("sha256", Buffer.from(secret, "base64")).update(signed).digest("base64");
    assert.deepEqual([request.url, request.headers["webhook-signature"]], ["/hook", `v1,${signature}`]);
    assert.equal(JSON.parse(body).data.site, "default");
  }
  const log = readFileSync(join(site.state, "stack.log"), "utf8");
  assert.ok(log.includes("the webhook answered 307") && !log.includes(secret) && !log.includes(url));
});
