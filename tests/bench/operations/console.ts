// The console's pages that only read, signing in, and OAuth. The admin API is timed through the CLI.

import { createHash } from "node:crypto";
import { browserOf, REDIRECT_URL } from "../../support/index.ts";
import { LONG_POSTS, longPost, pathOf, RARE_WORD, type Site } from "./site.ts";
import type { Scenario } from "./stopwatch.ts";

const pages: Scenario["run"] = async (time, site) => {
  const { id } = await site.draft(pathOf(7));
  const activity = `/activity?from=${new Date(Date.now() - 365 * 86_400_000).toISOString().slice(0, 10)}`;
  await time.page("home", site.bench.origin, "Your sites");
  await time.page("inbox", "", "Drafts");
  await time.page("content", "/pages", "More pages");
  await time.page("content: drafts", "/pages?state=draft", "Draft differs");
  await time.page("content: a search", `/pages?query=${RARE_WORD}`, pathOf(7));
  await time.page("preview", `/pages/${id}`, RARE_WORD);
  await time.page("history", "/history", "Edited");
  await time.page("activity", activity, "Older");
  await time.page("activity: filtered", `${activity}&who=person3@example.com&refused=true`, "CONFLICT");
  await time.page("activity: no match", `${activity}&who=person3@example.com&operation=purge`, "No call matches");
  await time.linear.page("activity: one person's as CSV", `${activity.replace("?", ".csv?")}&who=person3@example.com&refused=true`, "CONFLICT");
  await time.page("connect", "/connect", "Claude Code");
};

const REWRITES: Record<(typeof LONG_POSTS)[number], (post: string) => string> = {
  rewritten: () => longPost("second"),
  reworded: (post) => post.replaceAll(/\w+\.(?=\s)/g, "changed."),
  respaced: (post) => post.replaceAll("\n", " \n").replace(/\w+\.(?= )/, "changed."),
  rewrapped: (post) => post.replaceAll("\n\n", " ").replace(/\w+\.(?= )/, "changed."),
};

/** A request is too small for a long post, so its halves are replaced in turn. */
async function replaceBody(site: Site, id: string, body: string): Promise<void> {
  const half = Math.floor(body.length / 2);
  await site.private.call("edit_content", { id, expected_version: 1, set: { body: `${body.slice(0, half)}§` }, allow_shrink: true });
  await site.private.call("edit_content", { id, expected_version: 2, replace: [{ old: "§", new: body.slice(half) }] });
}

const longPosts: Scenario["run"] = async (time, site, round) => {
  for (const name of LONG_POSTS) {
    const [{ id }] = (await site.private.call("list_content", { folder: `en/${name}.md` })).items;
    if (round === 0) await replaceBody(site, id, REWRITES[name](longPost("first")));
    const comparison = await time.page(`compare: 170 kB, ${name}`, `/pages/${id}/compare`, "<del>");
    const { url } = await site.browser.submit(comparison, {}, "[action$=publish] button");
    await time.page(`request: 170 kB, ${name}`, url, "<del>");
    if (name === "rewritten") await time.page("preview: 170 kB", `/pages/${id}`, "<h3>");
  }
};

const signingIn: Scenario["run"] = async (time, { bench: { origin } }) => {
  await time.http("private /health", `${origin}/health`, "ok");
  await time.http("private /console.css", `${origin}/console.css`, "color");
  await time.http("private OPTIONS", `${origin}/mcp`, "204", { method: "OPTIONS" });
  await time.http("private resource metadata", `${origin}/.well-known/oauth-protected-resource/mcp`, "authorization_servers");
  await time.http("private server metadata", `${origin}/.well-known/oauth-authorization-server`, "token_endpoint");
  const browser = browserOf("owner");
  const welcome = await time.browse("sign-in", () => browser.open(origin), "Continue to sign in");
  const home = await time.browse("sign-in: to the provider and back", () => browser.submit(welcome), "Your sites");
  await time.browse("sign-out", () => browser.submit(home, {}, "[action$=sign-out] button"), "Continue to sign in");
};

const oauth: Scenario["run"] = async (time, site) => {
  const { origin } = site.bench;
  const post = async (label: string, fields: Record<string, string>, expected: string): Promise<any> => {
    const text = await time.http(`private ${label}`, origin + label.split(":")[0], expected, { method: "POST", body: new URLSearchParams(fields) });
    return text && JSON.parse(text);
  };
  const metadata = { client_name: "Timed", redirect_uris: [REDIRECT_URL], token_endpoint_auth_method: "none" };
  const registration = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(metadata) };
  const { client_id } = JSON.parse(await time.http("private /register", `${origin}/register`, "client_id", registration));
  const [client, code_verifier] = [{ client_id, redirect_uri: REDIRECT_URL, resource: `${origin}/mcp` }, "v".repeat(43)];
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const connect = async (): Promise<{ refresh_token: string }> => {
    const query = new URLSearchParams({ ...client, response_type: "code", code_challenge, code_challenge_method: "S256" });
    const consent = await time.page("consent", `${origin}/authorize?${query}`, "Timed");
    const code = new URL((await time.press("consent: allow", consent, "[value=allow]", "code=")).url).searchParams.get("code")!;
    return post("/token: a code", { ...client, grant_type: "authorization_code", code, code_verifier }, "refresh_token");
  };
  const { refresh_token } = await post("/token: a refresh", { client_id, grant_type: "refresh_token", refresh_token: (await connect()).refresh_token }, "access_token");
  await post("/revoke", { client_id, token: refresh_token }, "200");
  await connect();
  await time.press("access: disconnect", await time.page("access", "/access", "Deploy tokens"), '[aria-label="Revoke Timed"]', "Deploy tokens");
};

const access: Scenario["run"] = async (time, site, round) => {
  const email = `guest${round}@example.com`;
  await time.cli("token create", ["passing"], "pgd_");
  const page = await site.browser.open(`${site.console}/access`);
  await time.press("access: revoke a token", page, "[name=label][value=passing]", "Deploy tokens");
  await time.press("access: invite", page, ".divided button", "Waiting for a decision", { email });
};

export const CONSOLE: Scenario[] = [
  ...[pages, signingIn, oauth].map((run) => ({ rounds: 7, run })),
  { rounds: 3, run: longPosts },
  { rounds: 3, waits: true, run: access },
];
