// Pressgate's idea of a site, against what the site's own generator builds.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { Dev, eventually, filesIn, folderWith, pressgate, run, succeeds, type Files } from "../support/index.ts";
import { Publisher } from "./publisher.ts";

const ORIGIN = "https://garden.example";
/** Without an offset, so it is still ahead in Los Angeles. */
const HOURS_AGO_IN_UTC = new Date(Date.now() - 2 * 3_600_000).toISOString().slice(0, 19);

interface Generator {
  /** Its program, and its package in Debian. */
  name: string;
  buildArguments(source: string, output: string): string[];
  /** Settings and templates. Only a page's own template prints its text. */
  setUp: Files;
  /** Each page's front matter. */
  published: Record<string, string>;
  withheld: Record<string, string>;
}

const HUGO: Generator = {
  name: "hugo",
  buildArguments: (source, output) => ["--source", source, "--destination", output],
  setUp: {
    "hugo.toml": [
      `baseURL = "${ORIGIN}/"`,
      'ignoreFiles = ["scratch"]',
      'timeZone = "America/Los_Angeles"',
      'frontmatter.publishDate = ["go_live", ":default"]',
      'permalinks.posts = "/:year/:month/:slug/"',
    ].join("\n"),
    "layouts/_default/single.html": "{{ .Content }}",
    "layouts/_default/list.html": "{{ .Content }}",
  },
  published: {
    "content/about.md": "",
    "content/guides/Cold Frames.md": "",
    "content/guides/soil.md": "slug: good-soil",
    "content/guides/tools.md": "url: /shed/",
    "content/_index.md": "",
    "content/guides/_index.md": "",
    "content/guides/beds/index.md": "",
    "content/guides/2020-01-02-dated.md": "aliases: [/dated/]",
    "content/posts/first.md": "date: 2020-03-04",
    "content/posts/second.md": "date: 2020-12-31T23:30:00-05:00\nslug: last-frost\ndraft: false",
  },
  withheld: {
    "content/guides/beds/resource.md": "",
    "content/guides/draft.md": "Draft: true",
    "content/guides/future.md": "publishDate: 2999-01-01",
    "content/guides/expired.md": "expiryDate: 2001-01-01",
    "content/guides/scratch.md": "",
    "content/guides/#old.md": "",
    "content/guides/embargoed.md": `date: ${HOURS_AGO_IN_UTC}`,
    "content/guides/planned.md": "go_live: 2999-01-01",
    "content/later/_index.md": "draft: true\ncascade:\n  draft: true",
    "content/later/child.md": "",
  },
};

const JEKYLL: Generator = {
  name: "jekyll",
  buildArguments: (source, output) => ["build", "--source", source, "--destination", output, "--disable-disk-cache"],
  setUp: {
    "_config.yml": [
      `url: ${ORIGIN}`,
      "timezone: America/Los_Angeles",
      "include: [_redirects]",
      "exclude: [scratch.md]",
      "collections: { plants: { output: true } }",
    ].join("\n"),
  },
  published: {
    "about.md": "",
    "guides/frames.md": "",
    "guides/soil.md": "",
    "guides/tools.md": "permalink: /shed/",
    "index.md": "",
    "guides/index.md": "",
    "_plants/leek.md": "",
    "_posts/2020-03-04-first.md": "",
    "_posts/2020-03-05-second.md": "categories: [Beds, soil]\nslug: last-frost",
    "_posts/2020-03-06-third.md": "date: 2020-04-01 10:00:00",
  },
  withheld: {
    "_drafts/idea.md": "",
    "_notes/partial.md": "",
    "_posts/2999-01-01-future.md": "",
    "_posts/2020-03-07-hidden.md": "published: false",
    "_posts/undated.md": "",
    "_posts/2020-03-08-embargoed.md": `date: "${HOURS_AGO_IN_UTC}"`,
    "#old.md": "",
    "~temporary.md": "",
    "scratch.md": "",
  },
};

function page(n: number, fields: string): string {
  return `---\ntitle: Page ${n}\n${fields}\n---\nparsnip number${n}x\n`;
}

/** The text of each built page, by its URL. */
async function build(generator: Generator, dir: string): Promise<Record<string, string>> {
  const output = folderWith();
  await succeeds(run(generator.name, generator.buildArguments(dir, output)));
  const files = Object.entries(filesIn(output)).filter(([path, html]) => !path.endsWith(".xml") && html.trim());
  return Object.fromEntries(files.map(([path, html]) => [`${ORIGIN}/${path.replace(/index\.html$/, "")}`, html]));
}

function urlsWith(word: string, built: Record<string, string>): string[] {
  return Object.keys(built).filter((url) => built[url].includes(word));
}

for (const generator of [HUGO, JEKYLL]) {
  const { name, setUp, published, withheld } = generator;
  const skip = spawnSync(name, ["--help"]).error && `needs ${name}: apt-get install ${name}`;

  test(`${name} builds just the public pages, at their URLs, before and after an export`, { skip }, async () => {
    const pages = Object.entries({ ...published, ...withheld });
    const sources = pages.map(([path, fields], n) => [path, page(n, fields)]);
    const dir = folderWith({ ...setUp, ...Object.fromEntries(sources) });
    await succeeds(pressgate(["init", dir]));
    await using site = await Dev.start({ dir });
    const [visitor, publisher] = await Promise.all([site.anonymous(), Publisher.of(site)]);
    const agreesWith = async (built: Record<string, string>): Promise<void> => {
      const cited = (await visitor.search("parsnip", { limit: 20 })).map(({ title, url }) => [title, url]);
      const served = pages.flatMap((_, n) => urlsWith(`number${n}x`, built).map((url) => [`Page ${n}`, url]));
      assert.deepEqual(cited.toSorted(), served.toSorted());
    };
    const before = await build(generator, dir);
    assert.equal(urlsWith("parsnip", before).length, Object.keys(published).length);
    await agreesWith(before);

    const [edited, moved, drafted, removed] = Object.keys(published);
    await publisher.replace(edited, "parsnip", "parsnip confirmed");
    await publisher.publish(edited);
    await publisher.replace(drafted, "parsnip", "parsnip pending");
    await publisher.askToPublish(drafted);
    await publisher.unpublish(removed);
    await publisher.move(moved, moved.replace(/[^/]+$/, "cloches.md"));
    await publisher.publish(moved);
    await succeeds(site.deploy(["export", dir]));

    const after = await build(generator, dir);
    assert.deepEqual(urlsWith("confirmed", after), urlsWith("number0x", before));
    assert.deepEqual([urlsWith("pending", after), urlsWith("number3x", after)], [[], []]);
    const [from, to] = [before, after].map((built) => new URL(urlsWith("number1x", built)[0]).pathname);
    assert.ok(after[`${ORIGIN}/_redirects`].includes(`\n${from} ${to} 301\n`));
    await eventually(() => agreesWith(after));
  });
}
