// How long each page of the console takes on 25,000 pages and a million audit rows. These have no peer.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { newKeys } from "../../../cli/stack/keys.ts";
import { browserOf, eventually, folderWith, freePorts, Workbench, write, type Agent } from "../../support/index.ts";
import type { WorkbenchOptions } from "../../support/workbench.ts";
import type { Case } from "../context.ts";
import { madeUpPage, madeUpSite } from "../made-up.ts";
import { alone, percentile, timeOf, type Row } from "../measure.ts";
import { Random } from "../random.ts";
import { newestWorkerd, TIME_UNIT } from "../runtime.ts";
import { settled } from "../site.ts";

const PAGES = 25_000;
const AUDIT_ROWS = 1_000_000;
const LONG_POST_BYTES = 170_000;
const RELEASED_PAGES = 40;
const LOADS = 11;

/** Each page's address, and some text that shows that it did its work. */
type Pages = Record<string, [string, string]>;

function longPost(seed: string): string {
  const random = new Random(seed);
  let body = "";
  while (body.length < LONG_POST_BYTES) body += madeUpPage(random).split("---\n")[2];
  return body.slice(0, LONG_POST_BYTES);
}

/** Puts a month of calls by 20 people in place of the real ones. The tenant indexes them itself, on the next read. */
function fillAuditLog(storage: string): void {
  const [file] = globSync(`${storage}/**/*TenantWorkspace*/${"?".repeat(64)}.sqlite`);
  using database = new DatabaseSync(file);
  const step = Math.floor((30 * 86_400_000) / AUDIT_ROWS);
  database.exec(`DELETE FROM audit;
    WITH RECURSIVE calls (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM calls WHERE n < ${AUDIT_ROWS})
    INSERT INTO audit SELECT 'default', n, ${Date.now()} - (${AUDIT_ROWS} - n) * ${step}, 'person_' || (n % 20),
      'person' || (n % 20) || '@example.com', 'An agent', 'mcp',
      '["search", "fetch", "search", "fetch", "edit_content", "get_diff", "publish_content"]' ->> (n % 7),
      iif(n % 23 = 0, 'CONFLICT', NULL), (n % 50) || '/' || (n % ${PAGES}) || '.md'
    FROM calls`);
}

/** A request is too small for a long post, so its halves are replaced in turn. */
async function askToPublish(agent: Agent, path: string, body: string): Promise<{ id: string; url: string }> {
  const [{ id }, half] = [await agent.call("fetch", { id: path }), Math.floor(body.length / 2)];
  await agent.call("edit_content", { id, expected_version: 1, set: { body: `${body.slice(0, half)}§` }, allow_shrink: true });
  await agent.call("edit_content", { id, expected_version: 2, replace: [{ old: "§", new: body.slice(half) }] });
  return { id, url: (await agent.call("publish_content", { items: [{ id, version: 3 }] })).confirm_url };
}

async function pagesOf(bench: Workbench): Promise<Pages> {
  const [agent, site] = [await bench.signIn("publisher"), `${bench.origin}/sites/default`];
  const edit = [];
  for (const { id, version } of (await agent.call("list_content", { limit: RELEASED_PAGES })).items) {
    const old = (await agent.call("fetch", { id })).text.slice(-60);
    edit.push({ id, expected_version: version, replace: [{ old, new: `${old}One more sentence.\n` }] });
  }
  const { plan_id, digest } = await agent.call("create_plan", { intent: "Add a sentence", edit });
  await agent.call("apply_plan", { plan_id, digest });
  const rewritten = await askToPublish(agent, "rewritten.md", longPost("second"));
  const reworded = await askToPublish(agent, "reworded.md", longPost("first").replaceAll(/\w+\.(?=\s)/g, "changed."));
  const respaced = await askToPublish(agent, "respaced.md", longPost("first").replaceAll("\n", " \n").replace(/\w+\.(?= )/, "changed."));
  const rewrapped = await askToPublish(agent, "rewrapped.md", longPost("first").replaceAll("\n\n", " ").replace(/\w+\.(?= )/, "changed."));
  const lastYear = new Date(Date.now() - 365 * 86_400_000).toISOString().slice(0, 10);
  return {
    inbox: [site, "To confirm"],
    "release-of-40": [(await agent.call("publish_content", { plan_id })).confirm_url, "Publish 40 pages"],
    "170k-rewritten": [rewritten.url, "<del>"],
    "170k-reworded": [reworded.url, "<ins>changed</ins>"],
    "170k-respaced": [respaced.url, "<ins>changed</ins>"],
    "170k-rewrapped": [rewrapped.url, "<ins>changed</ins>"],
    "170k-compare": [`${site}/pages/${rewritten.id}/compare`, "<del>"],
    "170k-preview": [`${site}/pages/${rewritten.id}`, "<h3>"],
    content: [`${site}/pages`, "More pages"],
    "content-drafts": [`${site}/pages?state=draft`, "Draft differs"],
    search: [`${site}/pages?query=${encodeURIComponent((await agent.call("fetch", { id: "7/7.md" })).title)}`, "7/7.md"],
    history: [`${site}/history`, "See the plan"],
    versions: [`${site}/pages/${rewritten.id}/history`, "Version 3"],
    plan: [`${site}/plans/${plan_id}`, "A plan for 40 pages"],
    activity: [`${site}/activity?from=${lastYear}`, "Older"],
    "activity-filtered": [`${site}/activity?from=${lastYear}&who=person3@example.com&refused=true`, "CONFLICT"],
    "activity-no-match": [`${site}/activity?from=${lastYear}&who=person3@example.com&operation=purge`, "No call matches"],
    access: [`${site}/access`, "Deploy tokens"],
    connect: [`${site}/connect`, "Claude Code"],
  };
}

async function makeSite(installation: WorkbenchOptions): Promise<Pages> {
  const folder = madeUpSite(PAGES);
  for (const name of ["rewritten", "reworded", "respaced", "rewrapped"]) write(folder, { [`${name}.md`]: `---\ntitle: Long\n---\n${longPost("first")}` });
  const policy = readFileSync(join(folder, "pressgate.toml"), "utf8").replace('"client"', '"person"');
  write(folder, { "pressgate.toml": `${policy}[limits]\ncalls_per_minute = 1000000\n` });
  await using bench = await Workbench.start(installation);
  await bench.addSite("default", folder);
  // Indexing shares one workerd with the gateway here, and can hold up a sign-in past its timeout.
  const viewer = await eventually(() => bench.signIn("viewer"), 1_200);
  // A search answers only once every draft is indexed.
  await eventually(() => viewer.search("anything"), 1_200);
  await eventually(() => settled(bench), 1_200);
  return await pagesOf(bench);
}

async function measure(): Promise<Row[]> {
  const installation = { port: await freePorts(), keys: newKeys(), storage: folderWith() };
  const pages = await makeSite(installation);
  fillAuditLog(installation.storage);
  await using _running = await Workbench.start(installation);
  const [workerd, owner] = [newestWorkerd(), browserOf("owner")];
  const rows: Row[] = [];
  for (const [name, [url, expected]] of Object.entries(pages)) {
    assert.ok((await owner.open(url)).html.includes(expected), `${name} lacks "${expected}"`);
    const [elapsed, busy]: number[][] = [[], []];
    for (let load = 0; load < LOADS; load++) {
      const time = await timeOf(workerd, async () => {
        const start = performance.now();
        const response = await owner.fetch(url);
        await response.arrayBuffer();
        elapsed.push(performance.now() - start);
        assert.equal(response.status, 200);
      });
      busy.push(time);
    }
    rows.push(alone(`console-${name}`, percentile(elapsed, 0.5), "ms"), alone(`console-${name}-busy`, percentile(busy, 0.5), TIME_UNIT));
  }
  return rows;
}

export const CONSOLE: Case[] = [{ name: "console", isSlow: true, measure }];
