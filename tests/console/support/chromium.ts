// A real browser, and a person at it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from "playwright-core";
import { addressOf, type Account } from "../../support/sign-in.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const MOST_TAB_STOPS = 100;

const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
const executablePath = process.env.PRESSGATE_CHROMIUM || onPath.find(existsSync);

/** Why tests that need the browser are skipped, if they are. A path that is set but wrong fails them. */
export const NO_CHROMIUM = !executablePath && "install Chromium (apt install chromium), or set PRESSGATE_CHROMIUM to its path";

export const PHONE = { width: 390, height: 844 };
export const DESKTOP = { width: 1280, height: 900 };

export function launch(): Promise<Browser> {
  if (NO_CHROMIUM) throw new Error(NO_CHROMIUM);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A tab in a profile of its own. */
export async function newTab(browser: Browser, options: BrowserContextOptions = {}): Promise<Page> {
  return (await browser.newContext(options)).newPage();
}

/** Moves the focus there with the Tab key alone. */
export async function tabTo(target: Locator): Promise<void> {
  await target.waitFor();
  const focused = target.and(target.page().locator(":focus"));
  for (let stop = 0; (await focused.count()) === 0; stop++) {
    if (stop === MOST_TAB_STOPS) throw new Error(`The keyboard never reaches ${target}`);
    await target.page().keyboard.press("Tab");
  }
}

/** Follows a link or presses a button by keyboard, and waits for the next page. */
export async function press(page: Page, role: "button" | "link", name: string | RegExp): Promise<void> {
  await tabTo(page.getByRole(role, { name, exact: true }).first());
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

export async function fill(page: Page, label: string | RegExp, text: string): Promise<void> {
  await tabTo(page.getByLabel(label).first());
  await page.keyboard.type(text);
}

/** At the demo identity provider. */
export async function signInAs(page: Page, account: Account): Promise<void> {
  await fill(page, "Account", addressOf(account));
  await press(page, "button", "Sign in");
}

export async function openAs(page: Page, url: string, account: Account): Promise<Page> {
  await page.goto(url);
  await signInAs(page, account);
  assert.equal(page.url(), url, `The sign-in ended at: ${await page.locator("body").innerText()}`);
  return page;
}
