// A small site in a tenant of its own, made and used over plain HTTP, so that a thousand of them are cheap.

import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { Admin, post, send, type Answer } from "../../auth/support/calls.ts";
import { OAuthClient } from "../../auth/support/oauth-client.ts";
import { Browser, browserOf, type Installation, type Page } from "../../support/index.ts";
import type { Fault } from "./wrappers.ts";

/** What the caller was told. */
export interface Reply {
  /** `ok`, a refusal's code, or `UNANSWERED`. */
  code: string;
  result?: any;
  detail?: string;
}

export type Sources = Record<string, string>;

const allow = ["read", "create", "write", "public"];
const TYPES = {
  page: { extensions: ["md"], allow, fields: { title: { kind: "text", allow }, body: { kind: "markdown", allow } } },
};

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function headersFor(fault?: Fault): Record<string, string> {
  return { fault: JSON.stringify(fault ?? null) };
}

async function replyTo(sent: Promise<Pick<Answer, "status" | "body">>): Promise<Reply> {
  const answer = await sent.catch((error: Error) => error);
  if (answer instanceof TypeError) return { code: "UNANSWERED", detail: String(answer.cause) };
  if (answer instanceof Error) throw answer;
  const { status, body } = answer;
  if (status === 200 && !body.jsonrpc) return { code: "ok", result: body };
  if (body.result?.structuredContent) return { code: "ok", result: body.result.structuredContent };
  const codes: Record<number, string> = { 429: "QUOTA_EXCEEDED", 503: "UNAVAILABLE" };
  const code = body.result?.content[0].text.split(":")[0] ?? codes[status] ?? `HTTP ${status}`;
  return { code, detail: JSON.stringify(body).slice(0, 500) };
}

export function resultOf(reply: Reply): any {
  assert.equal(reply.code, "ok", reply.detail);
  return reply.result;
}

/** The first owner, signed in once for all the sites. A person keeps 100 connections, so that is the most sites. */
export interface Owner {
  installation: Installation;
  admin: Admin;
  browser: Browser;
  client: OAuthClient;
}

export async function ownerOf(installation: Installation): Promise<Owner> {
  const [admin, client] = [await Admin.logIn(installation), await OAuthClient.register(installation.origin)];
  const browser = browserOf("owner");
  await client.authorize({ resource: `${installation.origin}/admin` }, browser);
  return { installation, admin, browser, client };
}

export class Site {
  readonly name: string;
  readonly #owner: Owner;
  readonly #deployToken = `pgd_${randomBytes(32).toString("base64url")}`;
  #tokens: Record<string, string> = {};

  constructor(owner: Owner, name: string) {
    this.#owner = owner;
    this.name = name;
  }

  get #mcp(): string {
    return `${this.#owner.installation.origin}/sites/${this.name}/mcp`;
  }

  /** Makes the site, with these pages live. */
  async create(sources: Sources, policy: object): Promise<void> {
    const { admin, browser, client } = this.#owner;
    const confirmed = async (path: string, body: object): Promise<unknown> =>
      browser.allow(resultOf(await replyTo(admin.post(`/sites/${this.name}${path}`, body))).confirm_url);
    await admin.do("/sites", { name: this.name });
    await confirmed("/commands/apply_policy", { policy: { types: TYPES, ...policy } });
    await confirmed("/tokens", { label: "ci", digest: sha256(this.#deployToken), days: 1, may_publish: true });
    this.#tokens = await client.connect({ resource: this.#mcp, scope: "site.read site.write site.publish" }, browser);
    resultOf(await this.import(sources));
    resultOf(await this.publishImport(sources));
  }

  tool(name: string, args: object = {}, fault?: Fault): Promise<Reply> {
    return replyTo(post(this.#mcp, this.#tokens.access_token, toolCall(name, args), headersFor(fault)));
  }

  /** The limiter tells visitors apart by `address`. */
  publicTool(name: string, args: object = {}, address: string = "192.0.2.1"): Promise<Reply> {
    const init = {
      method: "POST",
      headers: { "cf-connecting-ip": address },
      body: JSON.stringify(toolCall(name, args)),
    };
    return replyTo(send(`${this.#owner.installation.publicOrigin}/sites/${this.name}/mcp`, init));
  }

  import(sources: Sources, fault?: Fault): Promise<Reply> {
    const pages = Object.entries(sources).map(([path, source]) => ({ path, source, discoverable: true }));
    return this.#deploy("import_pages", { pages }, fault);
  }

  publishImport(sources: Sources, fault?: Fault): Promise<Reply> {
    const files = Object.entries(sources).map(([path, source]) => ({
      path,
      digest: sha256(source),
      discoverable: true,
      live: true,
    }));
    return this.#deploy("publish_import", { files }, fault);
  }

  /** Later calls use the new tokens. */
  async refresh(fault?: Fault): Promise<Reply> {
    const { origin, metadata } = this.#owner.client;
    const form = {
      grant_type: "refresh_token",
      refresh_token: this.#tokens.refresh_token,
      client_id: metadata.client_id,
    };
    const reply = await replyTo(
      send(`${origin}/token`, { method: "POST", headers: headersFor(fault), body: new URLSearchParams(form) }),
    );
    this.#tokens = reply.result ?? this.#tokens;
    return reply;
  }

  /** The result is the page. */
  open(url: string): Promise<Reply> {
    return replyTo(
      this.#owner.browser
        .open(url)
        .then((page) => ({ status: page.status, body: page.status === 200 ? page : page.html })),
    );
  }

  confirm(page: Page, fault?: Fault): Promise<Reply> {
    const tab = new Browser("");
    tab.fetch = (url, init) =>
      this.#owner.browser.fetch(url, { ...init, headers: { ...init?.headers, ...headersFor(fault) } });
    // A second press is refused, with the news that the first one held.
    const asAnswer = ({ status, html }: Page): Pick<Answer, "status" | "body"> => ({
      status: html.includes("This request is done") ? 200 : status,
      body: html,
    });
    return replyTo(tab.submit(page).then(asAnswer));
  }

  #deploy(operation: string, body: object, fault?: Fault): Promise<Reply> {
    const url = `${this.#owner.installation.origin}/admin/sites/${this.name}/commands/${operation}`;
    return replyTo(post(url, this.#deployToken, body, headersFor(fault)));
  }
}

function toolCall(name: string, args: object): object {
  return { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
}
