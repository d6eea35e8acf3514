// Every command that talks to a site or reads its folder.

import assert from "node:assert/strict";
import { appendFileSync, globSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Dev, folderWith, pressgate, succeeds, Workbench } from "../../support/index.ts";
import { microseconds, newestWorkerd } from "../runtime.ts";
import { pathOf, RARE_WORD, TEMPLATES, urlOf, type Site } from "./site.ts";
import type { Scenario, Stopwatch } from "./stopwatch.ts";

/** These reach Cloudflare, or neither a site nor a folder. */
export const UNTIMED_COMMANDS = ["deploy", "completions", "plugin keygen", "plugin sign"];

async function asCi({ bench }: Site): Promise<{ env: Record<string, string> }> {
  const token = (await succeeds(bench.cli(["token", "create", "ci", "--publish", "--drafts"]))).trim();
  return { env: { PRESSGATE_URL: bench.origin, PRESSGATE_TOKEN: token } };
}

/** Indexing starts while the command runs, so the two cannot be told apart. */
async function importing(time: Stopwatch, site: Site): Promise<void> {
  const ci = await asCi(site);
  await time.work("cli import: a new site, until it is indexed", async () => {
    assert.ok(JSON.parse(await succeeds(pressgate(["import", site.folder, "--publish", "--json"], ci))).created > site.pages);
    await site.settle();
  });
}

function withDescendants(pid: number): number {
  const children = globSync(`/proc/${pid}/task/*/children`).flatMap((file) => readFileSync(file, "utf8").match(/\d+/g) ?? []);
  return children.reduce((sum, child) => sum + withDescendants(Number(child)), microseconds(pid));
}

/** Until public search answers, in all its processes. `pressgate mcp DIR` starts the same. */
async function developing(time: Stopwatch, site: Site): Promise<void> {
  await using dev = await Dev.start({ dir: site.folder });
  time.record("cli dev", withDescendants(dev.process.child.pid!));
}

export const FIRST_IMPORT: Scenario = {
  rounds: 1,
  async run({ linear: time }, site) {
    // The two longest operations share no process, and take a core each.
    await Promise.all([importing(time, site), developing(time, site)]);
    await site.leaveDrafts();
    await site.fillAuditLog();
  },
};

const managing: Scenario["run"] = async (time, { bench, folder }, round) => {
  const [email, home] = [`member${round}@example.com`, { env: { PRESSGATE_HOME: folderWith() } }];
  await time.cli("login", [bench.origin], "Signed in", home);
  await time.cli("logout", [], "Signed out", home);
  await time.cli("doctor", [bench.origin, bench.publicMcp, "--json"], '"ok"');
  const search = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "search", arguments: { query: RARE_WORD } } };
  await time.cli("mcp: relay a search", ["--url", bench.publicMcp], urlOf(7), { input: `${JSON.stringify(search)}\n` });
  await time.cli("site list", [], "default");
  await time.cli("site create", [`other-${round}`, "--tenant", "default"], "Made the site");
  await time.cli("site ready", ["default"], "is ready");
  await time.cli("site webhook-secret", [], "whsec_");
  await time.cli("member set", [email, "editor"], "Done");
  await time.cli("member list", [], email);
  await time.cli("member remove", [email], email);
  await time.cli("token create", ["passing"], "pgd_");
  await time.cli("token list", [], "passing");
  await time.cli("token revoke", ["passing"], "passing");
  await time.cli("plugin list", [], "sermons");
  await time.cli("plugin disable", ["sermons"], "disabled");
  await time.cli("plugin enable", ["sermons"], "enabled");
  for (const verb of ["install", "upgrade"]) await time.cli(`plugin ${verb}`, [join(TEMPLATES, "church/plugins/sermons.plugin.json")], "enabled");
  await time.cli("audit", ["--refused"], "CONFLICT");

  const policy = readFileSync(join(folder, "pressgate.toml"), "utf8");
  const changed = (old: string, text: string): string => folderWith({ "pressgate.toml": policy.replace(old, text) });
  await time.cli("site apply: a limit", [changed("= 1000000", `= ${999_999 - round}`)], "applied");
  await time.linear.cli("site apply: a dry run that hides a field", [changed('["read", "public"]', '["read"]'), "--dry-run"], "hidden");
};

/** An import reads the whole folder even for one file, which may be a renamed one, or a draft by another file's word. */
const syncing: Scenario["run"] = async ({ linear: time }, site, round) => {
  const [ci, { folder }, copy] = [await asCi(site), site, folderWith()];
  await time.cli("import: nothing has changed", [folder, "--publish", "--json"], '"updated":0', ci);
  const file = join(folder, pathOf(140 + round));
  appendFileSync(file, "\nA line from the file.\n");
  await time.cli("import: a dry run", [folder, "--dry-run", "--json"], '"updated":1', ci);
  await time.cli("import: one file", [file, "--publish", "--json"], '"updated":1', ci);
  renameSync(file, file.replace(".md", "-renamed.md"));
  rmSync(join(folder, pathOf(145 + round)));
  await time.cli("import: a rename and a removal", [folder, "--publish", "--prune", "--json"], '"released":2', ci);
  await site.settle();
  await time.cli("export: to an empty folder", [copy], /^[\d,]{3,} files written/, ci);
  await time.cli("export: nothing has changed", [copy], /^0 files written/, ci);
  await time.cli("export: drafts", [copy, "--drafts"], /^\d\d+ files written/, ci);
  rmSync(join(copy, "pressgate.toml"), { force: true });
  await time.cli("init", [copy], "pressgate.toml");
  rmSync(copy, { recursive: true });
  await time.cli("audit: all of it", ["--csv"], "person19@example.com");
};

/** A purge searches the audit log. Of what was once live, it also has the public copy rebuilt, as `site reindex` does. */
const purging: Scenario["run"] = async ({ linear: time }, site, round) => {
  const [path, fields] = [`en/leak-${round}.md`, { title: "A leak", body: "The password is swordfish." }];
  await site.private.call("create_draft", { type: "page", path, fields, idempotency_key: path });
  await time.cli("site purge: a text", ["--text", "swordfish"], "erased");
  await time.cli("site purge: a page", ["--page", path], "erased");
};

/** The restore goes to an installation of its own, which is stopped before it has indexed the pages. */
const backingUp: Scenario["run"] = async ({ linear: time }) => {
  const file = join(folderWith(), "site.jsonl");
  await time.cli("backup", [file], "site.jsonl");
  await using empty = await Workbench.start();
  const pid = newestWorkerd();
  await succeeds(empty.cli(["site", "create", "default"]));
  await time.cli("restore", [file], "Restored", { env: { PRESSGATE_HOME: await empty.home() }, pid });
  rmSync(file);
};

/** The command only queues the indexing that follows an import. Nothing can be timed after it. */
const reindexing: Scenario["run"] = async ({ linear: time }) => {
  await time.cli("site reindex", [], "being rebuilt");
};

export const CLI: Scenario[] = [
  { rounds: 3, waits: true, run: managing },
  { rounds: 3, run: purging },
  ...[syncing, backingUp, reindexing].map((run) => ({ rounds: 1, run })),
];
