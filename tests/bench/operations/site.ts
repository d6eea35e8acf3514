// A made-up site with links, translations, drafts, a publication, a plugin and an audit log, and its installation.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Mailjet } from "../../editorial/support/mailjet.ts";
import { Model } from "../../editorial/support/model.ts";
import { browserOf, eventually, folderWith, ROOT, succeeds, Workbench, write } from "../../support/index.ts";
import type { WorkbenchOptions } from "../../support/workbench.ts";
import { Client } from "../client.ts";
import { madeUpPage } from "../made-up.ts";
import { Random } from "../random.ts";
import { newestWorkerd } from "../runtime.ts";
import { withoutRateLimits } from "../site.ts";

const FOLDERS = 50;
const TRANSLATIONS = 20;
const DRAFTS = { first: 200, count: 30 };
const AUDIT_ROWS_A_PAGE = 10;
const LONG_POST_BYTES = 170_000;
export const LONG_POSTS = ["rewritten", "reworded", "respaced", "rewrapped"] as const;
/** Only page 7 has it. */
export const RARE_WORD = "zyzzyva";
export const TEMPLATES = join(ROOT, "cli/templates");

export const pathOf = (page: number): string => `en/${page % FOLDERS}/${page}.md`;
export const urlOf = (page: number): string => `/en/${page % FOLDERS}/${page}/`;

export function longPost(seed: string): string {
  const random = new Random(seed);
  let body = "";
  while (body.length < LONG_POST_BYTES) body += madeUpPage(random).split("---\n")[2];
  return body.slice(0, LONG_POST_BYTES);
}

/** The editorial template's, with the church's plugin. Nothing waits for a person but what the console and the CLI ask. */
function policy(): string {
  const [editorial, church] = ["editorial", "church"].map((name) => readFileSync(join(TEMPLATES, name, "pressgate.toml"), "utf8"));
  const own = editorial
    .replaceAll('= "person"', '= "client"')
    .replace("[site]\n", '$&locales = ["en", "de"]\n')
    .replace("[actions]\n", '$&schedule = "client"\nplugin = "client"\n')
    .replace("[review]\nrequired = true\n", "[limits]\ncalls_per_minute = 1000000\n")
    .replace("[types.page]\n", '$&folder = "{locale}"\n');
  return own + /\[plugins\.publishers\]\n.*\n/.exec(church)![0];
}

/** Sites of any size begin with the same pages. Each page links to its two neighbours. */
function writeSite(pages: number): string {
  const [random, folder] = [new Random("site"), folderWith({ "pressgate.toml": policy() })];
  for (let page = 0; page < pages; page++) {
    const links = `[Before](${urlOf((page + pages - 1) % pages)}) and [after](${urlOf((page + 1) % pages)}#related)`;
    write(folder, { [pathOf(page)]: `${madeUpPage(random)}## Related\n\n${links}${page === 7 ? ` the ${RARE_WORD}` : ""}. The end.\n` });
  }
  for (let page = 0; page < TRANSLATIONS; page++) write(folder, { [pathOf(page).replace("en", "de")]: madeUpPage(random) });
  for (const name of LONG_POSTS) write(folder, { [`en/${name}.md`]: `---\ntitle: Long\n---\n${longPost("first")}` });
  return folder;
}

export interface Draft {
  id: string;
  version: number;
}

export class Site implements AsyncDisposable {
  readonly pages: number;
  readonly folder: string;
  bench: Workbench;
  /** The one process that runs all three Workers and the simulators. */
  pid = newestWorkerd();
  readonly browser = browserOf("owner");
  readonly console: string;
  readonly public: Client;
  /** The owner's agent. */
  private!: Client;
  readonly #options: WorkbenchOptions;
  readonly #standIns: AsyncDisposable[];

  private constructor(pages: number, bench: Workbench, options: WorkbenchOptions, standIns: AsyncDisposable[]) {
    this.pages = pages;
    this.folder = writeSite(pages);
    this.bench = bench;
    this.console = `${bench.origin}/sites/default`;
    this.public = new Client(bench.publicOrigin);
    this.#options = options;
    this.#standIns = standIns;
  }

  /** Its pages are in its folder, and not yet imported. */
  static async start(pages: number): Promise<Site> {
    const [mailjet, model] = [await new Mailjet().listen(), await new Model().listen()];
    const vars = { tenant: { PROVIDERS_DEFAULT: JSON.stringify({ mailjet: mailjet.settings, model: model.settings }) } };
    const options: WorkbenchOptions = { vars, storage: folderWith(), adapt: withoutRateLimits };
    const bench = await Workbench.start(options);
    const site = new Site(pages, bench, options, [mailjet, model]);
    await succeeds(bench.cli(["site", "create", "default"]));
    await succeeds(bench.cli(["site", "apply", site.folder]));
    await succeeds(bench.cli(["plugin", "install", join(TEMPLATES, "church/plugins/sermons.plugin.json")]));
    site.private = new Client(bench.origin, { authorization: `Bearer ${(await bench.tokens("owner")).access_token}` });
    await site.browser.open(site.console);
    return site;
  }

  /** Waits until no indexing is left. A search answers only once every draft is indexed. */
  async settle(): Promise<void> {
    await eventually(async () => assert.equal((await this.private.call("get_overview")).public_copy, "up to date"), 1_200);
    await eventually(() => this.private.call("search", { query: RARE_WORD }), 1_200);
  }

  async draft(path: string): Promise<Draft> {
    const { id, metadata } = await this.private.call("fetch", { id: path });
    return { id, version: metadata.version };
  }

  /** The arguments of an edit that adds a sentence to a page. */
  async addition(page: number, sentence: string = "One more sentence."): Promise<{ id: string; expected_version: number; replace: object[] }> {
    const { id, version } = await this.draft(pathOf(page));
    return { id, expected_version: version, replace: [{ old: "The end.", new: `${sentence} The end.` }] };
  }

  async leaveDrafts(): Promise<void> {
    for (let draft = 0; draft < DRAFTS.count; draft++) await this.private.call("edit_content", await this.addition(DRAFTS.first + draft));
  }

  /**
   * Puts a month of calls by 20 people in place of the real ones. That takes a restart, which also keeps a larger
   * import from leaving its site with more code compiled.
   */
  async fillAuditLog(): Promise<void> {
    await this.bench.stop();
    const database = new DatabaseSync(globSync(`${this.#options.storage}/**/*TenantWorkspace*/${"?".repeat(64)}.sqlite`)[0]);
    const rows = this.pages * AUDIT_ROWS_A_PAGE;
    database.exec(`DELETE FROM audit;
      WITH RECURSIVE calls (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM calls WHERE n < ${rows})
      INSERT INTO audit SELECT 'default', n, ${Date.now()} - (${rows} - n) * ${Math.floor((30 * 86_400_000) / rows)}, 'person_' || (n % 20),
        'person' || (n % 20) || '@example.com', 'An agent', 'mcp',
        '["search", "fetch", "search", "fetch", "edit_content", "get_diff", "publish_content"]' ->> (n % 7),
        iif(n % 3 = 0, 'CONFLICT', NULL), 'en/' || (n % ${FOLDERS}) || '/' || (n % ${this.pages}) || '.md'
      FROM calls`);
    database.close();
    this.bench = await Workbench.start({ ...this.#options, port: this.bench.port, keys: this.bench.keys });
    this.pid = newestWorkerd();
    // The tenant indexes the rows before it reads any.
    await this.browser.open(`${this.console}/activity`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.public.close();
    this.private.close();
    await Promise.all([this.bench, ...this.#standIns].map((running) => running[Symbol.asyncDispose]()));
  }
}
