// A site on which agents have been at work, so that every page of the console has something to show.

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page, Response } from "playwright-core";
import { browserOf, confirm, folderWith, STARTER_SITE, succeeds, Workbench, write, type Agent } from "../../support/index.ts";
import { Admin } from "../../auth/support/calls.ts";
import { OAuthClient } from "../../auth/support/oauth-client.ts";
import { loopback } from "../../../cli/stack/stack.ts";
import { startPressgate } from "../../support/command.ts";
import { freePorts } from "../../support/ports.ts";

/** What the agents and people write. */
export interface Words {
  client: string;
  title: string;
  paragraph: string;
  note: string;
}

/** A page's address, or the steps that lead to a page which answers a form. */
export type View = string | ((page: Page) => Promise<Response>);

export async function show(page: Page, view: View): Promise<Response> {
  return typeof view === "string" ? (await page.goto(view))! : view(page);
}

const ARABIC = "ازرع الثوم في الخريف، على عمق خمسة سنتيمترات.\n\nاسقِ الحوض مرة كل أسبوع حتى تظهر الأوراق.\n";

/** The starter site's files, with reviews and schedules on. */
function siteFolder(actions: string = 'schedule = "person"', more: Record<string, string> = {}): string {
  const folder = folderWith();
  cpSync(STARTER_SITE, folder, { recursive: true });
  const policy = readFileSync(join(folder, "pressgate.toml"), "utf8");
  write(folder, {
    "pressgate.toml": policy.replace("[actions]", `[actions]\n${actions}\napprove = "client"\nreject = "client"`),
    "posts/garlic-ar.md": `---\ntitle: زراعة الثوم\n---\n${ARABIC}`,
    ...more,
  });
  return folder;
}

export async function startSite(): Promise<Workbench> {
  const port = await freePorts();
  const bench = await Workbench.start({ port, vars: { private: { PUBLIC_ORIGIN: loopback(port) } } });
  await bench.addSite("default", siteFolder());
  return bench;
}

export async function edit(agent: Agent, path: string, change: object): Promise<{ id: string; version: number }> {
  const page = await agent.call("fetch", { id: path });
  const { id, version } = await agent.call("edit_content", { id: page.id, expected_version: page.metadata.version, ...change });
  return { id, version };
}

export async function append(agent: Agent, path: string, text: string, set?: object): ReturnType<typeof edit> {
  const old = (await agent.call("fetch", { id: path })).text.slice(-400);
  return edit(agent, path, { set, replace: [{ old, new: `${old}\n${text}\n` }] });
}

/** Runs an owner's command as far as its link, and leaves that unanswered. */
async function linkOf(bench: Workbench, args: string[]): Promise<string> {
  const [env, link] = [{ PRESSGATE_HOME: await bench.home() }, Promise.withResolvers<string>()];
  const { child, finished } = startPressgate(args, { env, onLink: async (url) => link.resolve(url) });
  finished.then(({ stderr }) => link.reject(new Error(stderr)), link.reject);
  return link.promise.finally(() => child.kill());
}

async function ownersRequests(bench: Workbench, words: Words): Promise<Record<"import" | "policy" | "invitation" | "purge", string>> {
  const admin = await Admin.logIn(bench);
  const ask = async (path: string, body: object): Promise<string> => (await admin.post(`/sites/default/${path}`, body)).body.confirm_url;
  const code = `<script>\n  count(${JSON.stringify(words.note)});\n</script>\n\n<video\n  poster="//films.example.org/frost.jpg"\n></video>`;
  const file = `---\ntitle: ${JSON.stringify(`${words.title} in frost`)}\n---\nCover the beds before the first frost.\n\n${code}\n`;
  return {
    import: await linkOf(bench, ["import", siteFolder(undefined, { "posts/frost.md": file }), "--publish"]),
    policy: await linkOf(bench, ["site", "apply", siteFolder('schedule = "client"')]),
    invitation: await ask("members", { email: "newcomer@example.com", role: "publisher" }),
    purge: await ask("commands/purge", { text: words.note }),
  };
}

async function answer(page: Page, button: string): Promise<Response> {
  const answered = page.waitForResponse((response) => response.request().method() === "POST");
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: button }).first().click()]);
  return answered;
}

/** The pages that answer a decision. Each makes its own request, so it can be shown again. */
function decisions(agent: Agent, words: Words): Record<string, View> {
  let edits = 0;
  const ask = async (): Promise<string> => {
    const items = [await append(agent, "posts/saving-seeds.md", `Label jar ${++edits}.`)];
    return (await agent.call("publish_content", { items })).confirm_url;
  };
  return {
    "decided-done": async (page) => {
      await page.goto(await ask());
      return answer(page, "Confirm");
    },
    "decided-declined": async (page) => {
      await page.goto(await ask());
      await page.getByLabel("Note").fill(words.note);
      return answer(page, "Decline");
    },
    "decided-too-late": async (page) => {
      const [earlier, later] = [await ask(), await ask()];
      await page.goto(later);
      await confirm(earlier, "publisher");
      return answer(page, "Confirm");
    },
  };
}

/** Sets agents to work, and returns each page that an owner can then open, by name. */
export async function stage(bench: Workbench, words: Words): Promise<Record<string, View> & Record<"consent" | "inbox" | "release" | "import" | "error", string>> {
  const agent = await bench.signIn("publisher", { clientName: words.client });
  await Promise.all([
    bench.signIn("owner", { clientName: words.client }).then((owner) => owner.search("garlic")),
    bench.signIn("editor", { clientName: words.client }).then((editor) => editor.refusal("publish_content")),
    succeeds(bench.cli(["member", "set", "invited@example.com", "editor"])),
    succeeds(bench.cli(["token", "create", "ci"])),
  ]);

  const plan = await agent.call("create_plan", { intent: words.note, model: words.client, replace_all: { old: "plot", new: "allotment" } });
  await agent.call("apply_plan", { plan_id: plan.plan_id, digest: plan.digest });
  await confirm((await agent.call("publish_content", { plan_id: plan.plan_id })).confirm_url, "publisher");

  const replace = [{ old: "twice a week", new: "every other day" }, { old: "blossom end rot.", new: `blossom end rot.\n\n${words.paragraph}` }];
  const tomatoes = await edit(agent, "posts/growing-tomatoes.md", { set: { title: words.title }, replace });
  const arabic = await edit(agent, "posts/garlic-ar.md", { replace: [{ old: "خمسة", new: "عشرة" }, { old: "أسبوع", new: "أسبوعين" }] });
  const compost = await append(agent, "posts/making-compost.md", "Turn the heap again in March.");
  const about = await append(agent, "about.md", "Write to us any time.", { title: `About ${words.title}` });
  await agent.call("submit_for_review", { items: [about], note: words.note });

  const [declined, publisher] = [await agent.call("publish_content", { items: [tomatoes] }), browserOf("publisher")];
  await publisher.submit(await publisher.open(declined.confirm_url), { note: words.note }, "[value=deny]");
  const scheduled = await agent.call("publish_content", { items: [compost], at: new Date(Date.now() + 3 * 86_400_000).toISOString() });
  await confirm(scheduled.confirm_url, "publisher");
  const release = await agent.call("publish_content", { items: [tomatoes, arabic] });
  const removal = await agent.call("unpublish_content", { ids: [tomatoes.id], reason: words.note });

  const site = `${bench.origin}/sites/default`;
  const client = await OAuthClient.register(bench.origin, { client_name: words.client });
  return {
    home: bench.origin,
    consent: client.authorizeUrl(),
    inbox: site,
    release: release.confirm_url,
    removal: removal.confirm_url,
    declined: declined.confirm_url,
    scheduled: scheduled.confirm_url,
    ...(await ownersRequests(bench, words)),
    ...decisions(agent, words),
    content: `${site}/pages`,
    search: `${site}/pages?${new URLSearchParams({ query: words.title, state: "draft" })}`,
    "no-match": `${site}/pages?query=xylophone`,
    preview: `${site}/pages/${tomatoes.id}`,
    "preview-rtl": `${site}/pages/${arabic.id}`,
    versions: `${site}/pages/${tomatoes.id}/history`,
    compare: `${site}/pages/${about.id}/compare`,
    history: `${site}/history`,
    plan: `${site}/plans/${plan.plan_id}`,
    activity: `${site}/activity`,
    access: `${site}/access`,
    connect: `${site}/connect`,
    error: `${site}/pages/missing`,
  };
}
