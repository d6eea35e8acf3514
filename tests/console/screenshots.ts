// `./x run node tests/console/screenshots.ts FOLDER [CORPUS]`: every page, at both widths and in both schemes.

import { join } from "node:path";
import type { Page } from "playwright-core";
import { withPolicy } from "../bench/site.ts";
import { Agent, eventually, succeeds, type Workbench } from "../support/index.ts";
import { DESKTOP, launch, newTab, openAs, PHONE } from "./support/chromium.ts";
import { append, show, stage, startSite, type View } from "./support/scene.ts";

const WORDS = {
  client: "Claude Code",
  title: "Growing tomatoes outdoors",
  paragraph: "Buy canes from [our supplier](https://shop.example.org/canes), and tie in each stem loosely.\u200b",
  note: "Keep the tone of the older posts",
};
const RELEASED_PAGES = 40;

/** A second site of real pages, with a large release waiting. */
async function stageCorpus(bench: Workbench, corpus: string): Promise<Record<string, string>> {
  await bench.addSite("corpus", await withPolicy(corpus));
  const site = `${bench.origin}/sites/corpus`;
  const agent = await Agent.connect(`${site}/mcp`, { account: "publisher", clientName: WORDS.client });
  await eventually(() => agent.search("install"), 120);
  const items = [];
  for (const { path } of (await agent.call("list_content", { state: "published", limit: RELEASED_PAGES })).items) {
    items.push(await append(agent, path, items.length === 3 ? WORDS.paragraph : "Last checked in January."));
  }
  return {
    "corpus-release": (await agent.call("publish_content", { items })).confirm_url,
    "corpus-inbox": site,
    "corpus-content": `${site}/pages`,
    "corpus-search": `${site}/pages?query=install`,
    "corpus-preview": `${site}/pages/${items[5].id}`,
  };
}

async function stageEmpty(bench: Workbench): Promise<Record<string, string>> {
  await succeeds(bench.cli(["site", "create", "empty"]));
  const paths = { inbox: "", content: "/pages", history: "/history", access: "/access", activity: "/activity?to=2020-01-01" };
  return Object.fromEntries(Object.entries(paths).map(([name, path]) => [`empty-${name}`, `${bench.origin}/sites/empty${path}`]));
}

async function photograph(page: Page, name: string, view: View): Promise<void> {
  await show(page, view);
  for (const [size, viewport] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const clip = { x: 0, y: 0, width: viewport.width, height: 2_400 };
      await page.screenshot({ path: join(folder, `${name}-${size}-${colorScheme}.png`), fullPage: true, clip });
    }
  }
}

const [folder, corpus] = process.argv.slice(2);
if (!folder) throw new Error("Name a folder for the screenshots, and perhaps one of Markdown to show in them");
await using bench = await startSite();
await using browser = await launch();
const pages = await stage(bench, WORDS);
const owner = await openAs(await newTab(browser), pages.inbox, "owner");
await photograph(await newTab(browser), "sign-in", pages.consent);
for (const stageMore of [async () => pages, () => stageEmpty(bench), async () => (corpus ? stageCorpus(bench, corpus) : {})]) {
  for (const [name, view] of Object.entries<View>(await stageMore())) await photograph(owner, name, view);
}
