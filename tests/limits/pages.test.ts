// Pages at each limit of size and nesting, in the shapes that cost the most, and pages just past it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { OVERFLOWING_MDX } from "../faults/support/overflow.ts";
import { resultOf, type Reply, type Site } from "../faults/support/site.ts";
import { eventually } from "../support/index.ts";
import { Capped, MIB, TIME_OUT } from "./support.ts";

const stack = await Capped.start();
after(() => stack[Symbol.asyncDispose]());

const HEAD = "---\ntitle: Zebrafish\n---\nstart\n\n";
const MARKS = 250_000 - HEAD.replaceAll(/[a-z ]/gi, "").length;

/** As long as a page can be, with `marks` marks of which the last is a line end. */
function dense(unit: string, marks: number): string {
  const each = unit.replaceAll(/[a-z ]/gi, "").length;
  const markup = HEAD + unit.repeat(Math.floor((marks - 1) / each)) + "\n".repeat((marks - 1) % each);
  return markup + "a ".repeat(MIB).slice(0, MIB - markup.length);
}

function toml(lines: string): string {
  return `+++\ntitle = "Zebrafish"\n${lines}\n+++\nstart`;
}

function nested(depth: number): string {
  return "[".repeat(depth) + "]".repeat(depth);
}

/** Each is a path, a limit, the page of a given size, and what the refusal says. */
const REFUSED: Record<string, [string, number, (size: number) => string, RegExp]> = {
  "bytes of one-letter words": ["a.md", MIB, (bytes) => (HEAD + "a b ".repeat(MIB)).slice(0, bytes), /1 MiB/],
  "marks of emphasis": ["a.md", MARKS, (marks) => dense(`${"*a".repeat(4_000)}\n\n`, marks), /250,000/],
  "marks of headings": ["a.md", MARKS, (marks) => dense("# a\n", marks), /250,000/],
  "marks of tags": ["a.md", MARKS, (marks) => dense("<b>a", marks), /250,000/],
  "marks of MDX's list items": ["a.mdx", MARKS, (marks) => dense("- a\n", marks), /250,000/],
  "bytes of TOML": ["a.md", 128 * 1024, (bytes) => toml(`a = [${"1,".repeat(65_000)}]`.padEnd(bytes - 21)), /128 KiB/],
  "levels of TOML": ["a.md", 32, (depth) => toml(`a = ${nested(depth - 1)}`), /32 deep/],
  "levels of YAML": ["a.md", 32, (depth) => HEAD.replace("\n", `\na: ${nested(depth - 1)}\n`), /32 deep/],
};

/** An import takes these at any size, but an agent cannot pass the limit. */
const UNREAD: Record<string, [string, number, (size: number) => string, RegExp]> = {
  "levels of MDX's brackets": ["a.mdx", 200, (depth) => `${HEAD}{${nested(depth - 1)}}`, /200 deep/],
  "levels of quotes": ["a.md", 200, (depth) => HEAD + ">".repeat(depth), /200 deep/],
  "components of MDX": ["a.mdx", 5_000, (tags) => HEAD + "<A />\n\n".repeat(tags), /5000/],
  "marks of nested emphasis": ["a.md", 5_000, (marks) => `${HEAD}${"*a ".repeat(marks - 2_500)}${"a* ".repeat(2_500)}`, /5000/],
  "braces in a paragraph": ["a.mdx", 2_041, (count) => HEAD + "`a` {a} ".repeat(count), /between two blank lines/],
  "assignments in a row": ["a.mdx", 499, (count) => `${HEAD}{${"a=".repeat(count)}a}`, /500 operators/],
  "classes within classes": ["a.mdx", 249, (count) => `${HEAD}{${"class extends ".repeat(count)}a${"{}".repeat(count)}}`, /500 operators/],
  "blank lines in an export": ["a.mdx", 720, (rows) => `${HEAD}export const a = [${"1,\n\n".repeat(rows)}]`, /1 MiB again/],
  "open tags in an expression": ["a.mdx", 16, (tags) => `${HEAD}{${"<a>".repeat(tags)}`, /1 MiB again/],
  "parentheses around a long list": ["a.mdx", 16, (count) => `${HEAD}{${"(a=".repeat(count)}[${"a,".repeat(32_000)}]${")".repeat(count)}}`, /1 MiB again/],
  "bytes of faulty JavaScript": ["a.mdx", 64 * 1024, (bytes) => `${HEAD}{/a/${"z".repeat(bytes - 3)}}`, /64 KiB/],
};

/** Everything that reads a page whole: its checks, an edit, its difference, the console and both indexes. */
async function live(site: Site, path: string, source: string): Promise<string> {
  assert.deepEqual(resultOf(await site.import({ [path]: source })).refused, []);
  resultOf(await site.publishImport({ [path]: source }));
  const [{ id }] = resultOf(await site.tool("search", { query: "zebrafish" })).results;
  const edit = { id, expected_version: 1, replace: [{ old: "start", new: "begin" }] };
  const { version } = resultOf(await site.tool("edit_content", edit));
  const request = resultOf(await site.tool("publish_content", { items: [{ id, version }] }));
  resultOf(await site.confirm(resultOf(await site.open(request.confirm_url))));
  await eventually(async () => assert.match(resultOf(await site.publicTool("fetch", { id })).text, /^begin/), 200);
  assert.equal(resultOf(await site.publicTool("search", { query: "zebrafish" })).results.length, 1);
  return id;
}

for (const [name, [path, limit, pageOf, cause]] of Object.entries(REFUSED)) {
  test(`a page can have ${limit} ${name}, and no more`, TIME_OUT, async (context) => {
    const site = await stack.site();
    const id = await live(site, path, pageOf(limit));
    assert.match(resultOf(await site.import({ [path]: pageOf(limit + 1) })).refused[0].refusal.message, cause);
    assert.equal(resultOf(await site.tool("fetch", { id })).metadata.version, 2);
    context.diagnostic(await stack.assertWithinCap());
  });
}

for (const [name, [path, limit, pageOf, cause]] of Object.entries(UNREAD)) {
  test(`an agent can edit a page with ${limit} ${name}, and add no more`, TIME_OUT, async (context) => {
    const site = await stack.site();
    const id = await live(site, path, pageOf(limit));
    const body = pageOf(limit + 1).replace(HEAD, "");
    assert.match((await site.tool("edit_content", { id, expected_version: 2, set: { body } })).detail!, cause);
    assert.equal(resultOf(await site.tool("fetch", { id })).metadata.version, 2);
    context.diagnostic(await stack.assertWithinCap());
  });
}

test("an edit that is small to send and vast to read is refused", TIME_OUT, async (context) => {
  const site = await stack.site({ "a.md": HEAD });
  const { id } = resultOf(await site.tool("fetch", { id: "a.md" }));
  const table = `${"|a".repeat(500)}\n${"|-".repeat(500)}\n${"a\n".repeat(500)}\n`;
  for (const body of ["a <svg>".repeat(18_000), "{=".repeat(60_000), table.repeat(35), "> ".repeat(60_000)]) {
    assert.match((await site.tool("edit_content", { id, expected_version: 1, set: { body } })).code, /FORBIDDEN|INVALID_ARGUMENT/);
  }
  const keys = "a.".repeat(78);
  const source = toml(`a = ${`{${keys}a = `.repeat(78)}1${"}".repeat(78)}`);
  assert.match(resultOf(await site.import({ "b.md": source })).refused[0].refusal.message, /32 deep/);
  context.diagnostic(await stack.assertWithinCap());
});

// Last, since it starts the tenants' Worker anew.
test("JavaScript that gets past the bounds and overflows the stack fails its own call, and saves nothing", TIME_OUT, async () => {
  const [site, other] = [await stack.site({ "a.mdx": HEAD }), await stack.site({ "a.md": HEAD })];
  const { id } = resultOf(await site.tool("fetch", { id: "a.mdx" }));
  const edit = (body: string): Promise<Reply> => site.tool("edit_content", { id, expected_version: 1, set: { body } });
  assert.equal((await edit(OVERFLOWING_MDX)).code, "UNAVAILABLE");
  assert.equal(resultOf(await edit("Plain words")).version, 2);
  resultOf(await other.tool("fetch", { id: "a.md" }));
});
