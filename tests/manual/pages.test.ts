// What can be checked of the manual without running anything.

import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import Slugger from "github-slugger";
import { ROOT } from "../support/files.ts";

const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");
const files = (...patterns: string[]): string[] => globSync(patterns, { cwd: ROOT });
const prose = (page: string): string => read(page).replaceAll(/^```[^]*?^```/gm, "");
const matches = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, found]) => found);

function anchorsOf(page: string): string[] {
  const slugger = new Slugger();
  return matches(prose(page), /^#+ (.*)/gm).map((heading) => slugger.slug(heading));
}

test("every link within the manual leads to a file and a heading", () => {
  const links = files("*.md", "docs/*.md").flatMap((page) =>
    matches(prose(page).replaceAll(/`[^`\n]*`/g, ""), /\]\((?!https?:)([^)]+)\)/g).map((link) => [page, link]),
  );
  const broken = links.filter(([page, link]) => {
    const [file, anchor] = link.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  assert.ok(links.length > 100);
  assert.deepEqual(broken, []);
});

test("the README lists every page", () => {
  assert.deepEqual(files("docs/*.md").filter((page) => !read("README.md").includes(`](${page}) |`)), []);
});

test("the configuration page has every variable, secret and binding", () => {
  const sources: [string[], RegExp][] = [
    [files("bindings/**/*.toml"), /^(?:(?:binding|name) = ")?([A-Z][A-Z_]+)\b/gm],
    [files("private-worker/src/config.rs", "tenant-worker/src/*.rs"), /"([A-Z]{3,}[A-Z_]*)"/g],
    [files("cli/src/**/*.rs", "cli/stack/*.ts"), /\b(PRESSGATE_[A-Z_]+)/g],
  ];
  for (const [paths, pattern] of sources) {
    const names = new Set(paths.flatMap((path) => matches(read(path), pattern)));
    assert.ok(names.size >= 5, `${pattern}`);
    assert.deepEqual([...names].filter((name) => !read("docs/configuration.md").includes(`\`${name}\``)), []);
  }
});
