import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { browserOf, Dev, eventually, folderWith, pressgate, succeeds, write, type Files } from "../support/index.ts";

const dir = folderWith({ "first.md": "---\ntitle: First\n---\nHello.\n" });
await succeeds(pressgate(["init", dir]));
const site = await Dev.start({ dir });
after(() => site.stop());
const [visitor, viewer] = await Promise.all([site.anonymous(), site.signIn("viewer")]);

function page(title: string, word: string, frontMatter: string = ""): string {
  return `---\ntitle: ${title}\n${frontMatter}\n---\nAbout ${word}.\n`;
}

/** Writes files into a folder of the site, and returns that folder. */
function add(folder: string, files: Files): string {
  write(join(dir, folder), files);
  return join(dir, folder);
}

async function publicTitlesAre(word: string, titles: string[]): Promise<void> {
  await eventually(async () =>
    assert.deepEqual((await visitor.search(word)).map((hit) => hit.title).toSorted(), titles),
  );
}

async function summaryOf(...args: string[]): Promise<Record<string, any>> {
  return JSON.parse(await succeeds(site.deploy(["import", ...args, "--json"])));
}

test("only what the generator would publish and list becomes public", async () => {
  const files = {
    "live.md": page("Live", "otters"),
    "draft.md": page("Draft", "otters", "Draft: yes"),
    "future.md": page("Future", "otters", "date: 2999-01-01"),
    "expired.md": page("Expired", "otters", "expiryDate: 2001-01-01"),
    "unlisted.md": page("Unlisted", "otters", "noindex: true"),
    "_drafts/folder.md": page("In a folder", "otters"),
  };
  const { created, held_back } = await summaryOf(add("mixed", files), "--publish");
  assert.deepEqual([created, held_back.length], [6, 5]);
  await publicTitlesAre("otters", ["Live"]);
  assert.equal((await viewer.search("otters")).length, 6);
});

test("a page comes down when its file becomes a draft, or is hidden from search", async () => {
  await summaryOf(add("turn", { "a.md": page("A", "herons"), "b.md": page("B", "herons") }), "--publish");
  await publicTitlesAre("herons", ["A", "B"]);
  await summaryOf(
    add("turn", { "a.md": page("A", "herons", "draft: true"), "b.md": page("B", "herons", "unlisted: true") }),
    "--publish",
  );
  await publicTitlesAre("herons", []);
});

test("a dry run keeps nothing, a plain import publishes nothing, and a repeat changes nothing", async () => {
  const file = join(add("steps", { "one.md": page("One", "badgers") }), "one.md");
  assert.partialDeepStrictEqual(await summaryOf(file, "--dry-run", "--publish"), { created: 1, released: 0 });
  assert.deepEqual(await viewer.search("badgers"), []);

  assert.partialDeepStrictEqual(await summaryOf(file), { created: 1, released: 0, unreleased: 1 });
  assert.equal((await viewer.search("badgers"))[0].url, "/steps/one/");
  assert.partialDeepStrictEqual(await summaryOf(file, "--publish"), { differing: 0, released: 1 });
  assert.partialDeepStrictEqual(await summaryOf(file, "--publish"), { differing: 0, released: 0, unchanged: 1 });
  await publicTitlesAre("badgers", ["One"]);
});

test("each bad file is named with its line and cause, the rest go on, and the import fails", async () => {
  const folder = add("bad", {
    "good.md": `\uFEFF${page("Good", "voles").replaceAll("\n", "\r\n")}`,
    "huge.md": page("Huge", "voles ".repeat(200_000)),
    "latin1.md": Buffer.from(page("Café", "voles"), "latin1"),
    "open.md": "---\ndraft: true\nAbout voles.\n",
    "toml.md": '+++\ntitle = "Toml"\ndraft = tru\n+++\nAbout voles.\n',
  });
  symlinkSync(
    join(folderWith({ "elsewhere.md": page("Elsewhere", "voles") }), "elsewhere.md"),
    join(folder, "link.md"),
  );
  const { status, stderr } = await site.deploy(["import", folder, "--publish"]);
  assert.equal(status, 1);
  for (const complaint of [
    /^bad\/huge\.md: a page can be 1 MiB at most/m,
    /^bad\/latin1\.md:2: this is not UTF-8/m,
    /^bad\/link\.md: links and special files are not followed/m,
    /^bad\/open\.md:1: the front matter has no closing --- line/m,
    /^bad\/toml\.md:3: invalid TOML/m,
    /5 files could not be imported/,
  ])
    assert.match(stderr, complaint);
  await publicTitlesAre("voles", ["Good"]);
});

test("more files than one call can carry all arrive", async () => {
  const files = Object.fromEntries(Array.from({ length: 520 }, (_, n) => [`${n}.md`, page(`Note ${n}`, `newt${n}x`)]));
  assert.partialDeepStrictEqual(await summaryOf(add("many", files), "--publish"), { created: 520, released: 520 });
  await eventually(async () => assert.equal((await visitor.search("newt519x"))[0].title, "Note 519"));
});

test("from a stored login, publishing waits for a person, who can decline", async () => {
  const args = ["import", add("asked", { "a.md": page("Asked", "stoats") }), "--publish"];
  const browser = browserOf("owner");
  const decline = async (url: string): Promise<unknown> => browser.submit(await browser.open(url), {}, "[value=deny]");
  const declined = await site.cli(args, { onLink: decline });
  assert.equal(declined.status, 1);
  assert.match(declined.stderr, /declined/);

  assert.equal(JSON.parse(await succeeds(site.cli([...args, "--json"]))).released, 1);
  await publicTitlesAre("stoats", ["Asked"]);
});
