// What holds on every page, in Chromium. Whatever an agent or a person can write is markup here.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import axe from "axe-core";
import type { Browser, Page } from "playwright-core";
import { browserOf, type Workbench } from "../support/index.ts";
import { DESKTOP, launch, newTab, NO_CHROMIUM, openAs, PHONE, press } from "./support/chromium.ts";
import { show, stage, startSite } from "./support/scene.ts";

const markup = (place: string): string => `<u class="planted">${place}</u>`;
const REVERSE = "\u202e";
const ORDINARY = "10\u00a0kg می\u200cخواهم 👩\u200d🌾";
const WORDS = {
  client: `">${markup("client")}`,
  title: `</title>${markup("title")}${REVERSE}`,
  paragraph: `${markup("body")} ![a picture](https://pictures.invalid/a.png) [a link](https://ex\u0430mple.com/) pay\u200bment ${REVERSE}001$ ${ORDINARY}`,
  note: `</textarea>${markup("note")}${REVERSE}`,
};
/** Which of those each page shows. */
const SHOWN: Record<string, string[]> = {
  home: ["client"],
  consent: ["client"],
  inbox: ["title", "note"],
  release: ["client", "title", "body"],
  removal: ["client", "note"],
  declined: ["client", "note"],
  scheduled: ["client"],
  import: ["title"],
  purge: ["note"],
  "decided-declined": ["note"],
  content: ["title"],
  search: ["title"],
  preview: ["title", "body"],
  versions: ["client", "title", "note"],
  compare: ["title", "note"],
  history: ["client", "note"],
  plan: ["client", "note"],
  activity: ["client"],
  access: ["client"],
};

async function violations(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  const results: axe.AxeResults = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
  return results.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

describe("every page", { skip: NO_CHROMIUM }, () => {
  let [bench, browser, owner, pages]: [Workbench?, Browser?, Page?, Awaited<ReturnType<typeof stage>>?] = [];
  before(async () => {
    [bench, browser] = await Promise.all([startSite(), launch()]);
    pages = await stage(bench, WORDS);
    owner = await openAs(await newTab(browser), pages.inbox, "owner");
  });
  after(() => Promise.all([browser?.close(), bench?.stop()]));

  test("shows markup as text, loads nothing from elsewhere, and fits a phone", async () => {
    const [page, requested] = [owner!, new Set<string>()];
    page.on("request", (request) => requested.add(new URL(request.url()).origin));
    await page.setViewportSize({ width: 320, height: 640 });
    for (const [name, view] of Object.entries(pages!)) {
      const headers = (await show(page, view)).headers();
      assert.match(headers["content-security-policy"], /^default-src 'none'; style-src 'self'; img-src data:;/, name);
      assert.equal(await page.locator(".planted, script, img, [style]").count(), 0, name);
      const text = (await page.locator("main").textContent())!;
      assert.ok(!(text + (await page.title())).includes(REVERSE), `${name} obeys a change of direction`);
      for (const place of SHOWN[name] ?? []) assert.ok(text.includes(markup(place)), `${name} lacks the ${place}`);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320, name);
    }
    assert.deepEqual([...requested], [bench!.origin]);
  });

  for (const [colorScheme, viewport] of [["light", DESKTOP], ["dark", PHONE]] as const) {
    test(`passes axe, ${colorScheme} at ${viewport.width} px`, async () => {
      const page = owner!;
      await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(viewport)]);
      for (const [name, view] of Object.entries(pages!)) {
        await show(page, view);
        await page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))");
        assert.deepEqual(await violations(page), [], name);
      }
      const stranger = await newTab(browser!, { colorScheme, viewport });
      await stranger.goto(pages!.consent);
      assert.equal(await stranger.getByRole("heading").textContent(), `Sign in to connect ${WORDS.client}`);
      assert.deepEqual(await violations(stranger), [], "sign-in");
    });
  }

  test("a release says at its top what the eye would miss, and shows each thing plainly", async () => {
    const page = owner!;
    await page.goto(pages!.release);
    const flags = await page.locator("p:has-text('Look closely') .tag").allTextContents();
    assert.deepEqual(flags, ["3 invisible characters", "1 raw HTML tag", "2 new outside links", "1 warning"]);
    assert.deepEqual(await page.locator(".links strong").allTextContents(), ["pictures.invalid", "xn--exmple-4nf.com"]);
    assert.deepEqual(await page.locator("ins mark").allTextContents(), ["U+202E", "U+200B", "U+202E"]);
    assert.deepEqual(await page.locator(".prose mark").allTextContents(), ["U+200B", "U+202E"]);
    for (const place of ["ins", ".prose"]) assert.ok((await page.locator(place).allTextContents()).join().includes(ORDINARY), place);
    assert.deepEqual(await page.locator("article:has-text('garlic-ar') del").allTextContents(), ["خمسة", "أسبوع"]);
    assert.match((await page.locator(".prose").last().textContent())!, /عشرة سنتيمترات/);
  });

  test("an import's code is quoted whole, to owners alone", async () => {
    const page = owner!;
    await page.goto(pages!.import);
    assert.match((await page.locator(".notice.danger pre").textContent())!, /^<script>\n {2}count\(.*planted.*\);\n<\/script>$/);
    assert.equal(await page.locator(".notice.caution pre").textContent(), '<u class="planted">\n<video poster="//films.example.org/frost.jpg" >');
    assert.deepEqual(await page.locator(".links strong").allTextContents(), ["films.example.org"]);

    const publisher = browserOf("publisher");
    assert.equal((await publisher.open(pages!.import)).status, 403);
    const form = await publisher.open(pages!.release);
    form.document.querySelector("form.decision")!.setAttribute("action", pages!.import);
    assert.equal((await publisher.submit(form, { operation: "publish_import" }, "[value=deny]")).status, 403);
    await page.reload();
    assert.equal(await page.getByRole("button", { name: "Confirm" }).count(), 1);
  });

  test("a decision is reported, and one on a page that is out of date is asked for again", async () => {
    const page = owner!;
    await show(page, pages!["decided-done"]);
    assert.equal(await page.locator("h1").textContent(), "Done");
    assert.equal((await show(page, pages!["decided-too-late"])).status(), 409);
    assert.match((await page.getByRole("alert").textContent())!, /not taken.*The site has changed/s);
    assert.equal(await page.locator("ins").count(), 1);
  });

  test("an error speaks to a person, and leads back into the site", async () => {
    const page = owner!;
    await page.goto(pages!.error);
    assert.equal(await page.locator(".lead").textContent(), "No page has the id missing.");
    await press(page, "link", "Back to Content");
    assert.equal(await page.locator("h1").textContent(), "Content");
  });
});
