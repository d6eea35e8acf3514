// A WordPress site, from its export to public search and through later exports.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Dev, eventually, filesIn, folderWith, pressgate, succeeds } from "../support/index.ts";

interface Post {
  id: number;
  slug: string;
  status?: string;
  type?: string;
  more?: string;
}

const BLOG = "https://garden.example/blog";
const COMMENT = "<wp:comment><wp:comment_content>nettles</wp:comment_content></wp:comment>";

function item({ id, slug, status = "publish", type = "post", more = "" }: Post): string {
  return `<item><title>${slug}</title><link>${BLOG}/${slug}/</link><guid>${BLOG}/?p=${id}</guid>
    <dc:creator>head</dc:creator><content:encoded><![CDATA[About rhubarb.\n\nPost ${id}.]]></content:encoded>
    <wp:post_id>${id}</wp:post_id><wp:post_name>${slug}</wp:post_name><wp:post_date>2020-03-04 10:00:00</wp:post_date>
    <wp:status>${status}</wp:status><wp:post_type>${type}</wp:post_type>${more}</item>`;
}

/** The path of an export that was made on this day of January 2024. */
function exportOf(day: number, posts: Post[]): string {
  const xml = `<?xml version="1.0" encoding="UTF-8" ?>
    <rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
      xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:wp="http://wordpress.org/export/1.2/"><channel>
    <title>Garden</title><link>${BLOG}</link><pubDate>${new Date(Date.UTC(2024, 0, day)).toUTCString()}</pubDate>
    <wp:author><wp:author_login>head</wp:author_login><wp:author_email>head@garden.example</wp:author_email>
    <wp:author_display_name>Head Gardener</wp:author_display_name></wp:author>
    ${posts.map(item).join("\n")}</channel></rss>`;
  return join(folderWith({ "garden.xml": xml }), "garden.xml");
}

const POSTS: Post[] = [
  { id: 1, slug: "forcing", more: `<category domain="post_tag">spring</category>${COMMENT}` },
  { id: 2, slug: "about", type: "page" },
  { id: 3, slug: "splitting" },
  { id: 4, slug: "private", status: "private" },
  { id: 5, slug: "locked", more: "<wp:post_password>sesame</wp:post_password>" },
  { id: 6, slug: "photo", type: "attachment", status: "inherit" },
];

const first = exportOf(1, POSTS);
await succeeds(pressgate(["init", first]));
const site = await Dev.start({ dir: first });
after(() => site.stop());
const visitor = await site.anonymous();

async function publicSlugsAre(...slugs: string[]): Promise<void> {
  const urls = slugs.map((slug) => `${BLOG}/${slug}/`);
  await eventually(async () => assert.deepEqual((await visitor.search("rhubarb")).map(({ url }) => url).toSorted(), urls));
}

async function summaryOf(file: string, ...options: string[]): Promise<Record<string, any>> {
  return JSON.parse(await succeeds(site.deploy(["import", file, "--publish", "--json", ...options])));
}

test("init and dev serve what a visitor could read, and take in no comment, address or password", async () => {
  await publicSlugsAre("about", "forcing", "splitting");
  const { text, metadata } = await visitor.call("fetch", { id: `${BLOG}/forcing/` });
  assert.match(text, /^About rhubarb\.\n\nPost 1\./);
  assert.deepEqual(metadata.fields, { author: "Head Gardener", date: "2020-03-04T10:00:00", tags: ["spring"] });

  const folder = folderWith();
  await succeeds(site.deploy(["export", folder, "--drafts"]));
  assert.equal(Object.keys(filesIn(folder)).length, 5);
  assert.doesNotMatch(JSON.stringify(filesIn(folder)), /nettles|head@|sesame/);
  assert.partialDeepStrictEqual(await summaryOf(first), { differing: 0, released: 0, removed: [] });
});

test("a later export moves, withdraws and prunes, and an earlier one reverts nothing", async () => {
  const { id } = await visitor.call("fetch", { id: `${BLOG}/forcing/` });
  const later = exportOf(2, [{ id: 1, slug: "blanching" }, { id: 3, slug: "splitting__trashed", status: "trash" }]);
  const { created, removed } = await summaryOf(later);
  assert.deepEqual([created, removed.length], [0, 1]);
  await publicSlugsAre("about", "blanching");
  assert.equal((await visitor.call("fetch", { id: `${BLOG}/blanching/` })).id, id);

  await summaryOf(later, "--prune");
  assert.equal((await site.deploy(["import", first, "--publish"])).status, 1);
  await publicSlugsAre("blanching");
});
