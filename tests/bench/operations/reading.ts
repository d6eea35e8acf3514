// Whatever only reads, on both gateways.

import assert from "node:assert/strict";
import { pathOf, RARE_WORD, urlOf } from "./site.ts";
import type { Scenario } from "./stopwatch.ts";

const INITIALIZE = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } };

const eitherGateway: Scenario["run"] = async (time, site, round) => {
  const { id, title, text } = await site.private.call("fetch", { id: pathOf(20 + round) });
  const words: string[] = /^[a-z][a-z ]{60,}/m.exec(text)![0].split(" ");
  for (const gateway of ["public", "private"] as const) {
    await time.rpc(gateway, "initialize", INITIALIZE, "serverInfo");
    await time.rpc(gateway, "tools/list", {}, "sermons__");
    await time.rpc(gateway, "resources/list", {}, "pressgate://schema");
    await time.rpc(gateway, "resources/templates/list", {}, "uriTemplate");
    await time.rpc(gateway, "prompts/list", {}, "prompts");
    await time.rpc(gateway, "resources/read: the schema", { uri: "pressgate://schema" }, "title");
    await time.tool(gateway, "search: a rare word", { query: RARE_WORD }, urlOf(7));
    // These rank every page that has one of the words.
    await time.linear.tool(gateway, "search: a title", { query: title }, id);
    await time.linear.tool(gateway, "search: a question", { query: `What is ${words.slice(0, 8).join(" ")}?` }, "snippet");
    await time.linear.tool(gateway, "search: a phrase", { query: `"${words.slice(0, 6).join(" ")}"` }, id);
    await time.linear.tool(gateway, "search: one locale", { query: words.slice(0, 8).join(" "), locale: "de" }, "/de/");
    await time.tool(gateway, "fetch", { id }, title);
    await time.tool(gateway, "fetch: a section, by URL", { id: urlOf(20 + round), section: "body#related" }, "The end.");
  }
  await time.tool("public", "search: a typo", { query: RARE_WORD.replace("zz", "z") }, urlOf(7));
  await time.tool("public", "list_pages", {}, "next_cursor");
  await time.tool("public", "list_pages: one locale", { locale: "de" }, '"total":20');
  await time.rpc("public", "resources/read: a page", { uri: `pressgate://pages/${id}` }, title);
  const origin = site.bench.publicOrigin;
  await time.http("public /health", `${origin}/health`, "ok");
  await time.http("public OPTIONS", `${origin}/mcp`, "204", { method: "OPTIONS" });
  await time.linear.http("public /llms.txt", `${origin}/llms.txt`, "/pages/");
  await time.http("public /pages/ID.md", `${origin}/pages/${id}.md`, title);
  await time.http("public /pages/ID.json", `${origin}/pages/${id}.json`, title);
};

const members: Scenario["run"] = async (time, site) => {
  const [{ id }, { id: drafted }] = [await site.draft(pathOf(7)), await site.draft(pathOf(200))];
  await time.tool("private", "get_schema", {}, "topic");
  await time.tool("private", "get_overview", {}, "more_drafts");
  await time.tool("private", "list_content", {}, "next_cursor");
  await time.tool("private", "list_content: drafts", { state: "draft" }, pathOf(200));
  await time.tool("private", "list_content: a rare type", { type: "issue" }, "ISSUE-001");
  await time.tool("private", "list_content: one locale", { locale: "de" }, "de/7/7.md");
  await time.tool("private", "list_content: one folder", { folder: "en/9/", limit: 5 }, "en/9/");
  await time.tool("private", "list_content: translations", { translations_of: id }, "de/7/7.md");
  await time.tool("private", "get_history", {}, "versions");
  await time.tool("private", "get_history: one page", { id: drafted }, '"version":2');
  await time.tool("private", "get_history: an author who has none", { author: "nobody@example.com" }, '"versions":[]');
  await time.tool("private", "get_diff", { id: drafted }, "One more sentence");
  await time.tool("private", "check_content: one page", { id }, '"pages_checked":1');
  await time.tool("private", "check_content: translations", { locale: "de", checks: ["stale_translation"] }, '"pages_checked":20');
  for (const name of ["navigation", "settings", "forms"]) await time.rpc("private", "resources/read: a setting", { uri: `pressgate://${name}` }, name);
  await time.rpc("private", "resources/read: the version", { uri: "pressgate://version" }, "storage_format");
  await time.rpc("private", "resources/read: the audit log", { uri: "pressgate://audit" }, "next_cursor");
  await time.rpc("private", "resources/read: provenance", { uri: "pressgate://provenance" }, "stated_intent");
};

const wholeSite: Scenario["run"] = async (time, site) => {
  const counts = [
    await time.linear.toolToItsEnd("public", "list_pages: to the end", { limit: 200 }, ({ pages }) => pages.length),
    await time.linear.toolToItsEnd("private", "list_content: to the end", { limit: 100 }, ({ items }) => items.length),
    await time.linear.toolToItsEnd("private", "check_content: the whole site", {}, ({ pages_checked, pages }) => pages_checked - pages.length),
  ];
  for (const count of counts) assert.ok(count > site.pages, `only ${count} pages`);
};

export const READING: Scenario[] = [
  { rounds: 7, run: eitherGateway },
  { rounds: 7, run: members },
  { rounds: 1, run: wholeSite },
];
