// What a site's owner would otherwise deploy for editors: Cloudflare's OAuth provider, the official SDK and jose.
// Like ours, each call reloads the role from D1, sends a signed grant to a Durable Object, and logs a line.
// Every tenth asks the rate limiter.

import { OAuthProvider, type OAuthHelpers } from "@cloudflare/workers-oauth-provider";
import { createMcpHandler, isLegacyRequest, McpServer, WebStandardStreamableHTTPServerTransport, type CallToolResult } from "@modelcontextprotocol/server";
import { env } from "cloudflare:workers";
import { importJWK, SignJWT } from "jose";
import { z } from "zod";
import { PERMISSIONS, sha256, type Grant, type Operation } from "./contract.ts";
import type { Workspace } from "./workspace.ts";

interface Env {
  ORIGIN: string;
  GRANT_KEY: string;
  CONTROL: { prepare(sql: string): { bind(...values: string[]): { first<Row>(): Promise<Row | null> } } };
  PRIVATE_RATE: { limit(options: { key: string }): Promise<{ success: boolean }> };
  WORKSPACE: { getByName(name: string): Workspace };
  OAUTH_PROVIDER: OAuthHelpers;
}

type Props = Pick<Grant, "actor" | "client" | "site">;

interface Caller extends Props {
  name: string;
  role: string;
  tenant: string;
  scopes: string[];
}

const SEAT = `SELECT people.email AS name, role, tenant FROM members JOIN people ON people.id = person JOIN sites ON sites.name = site
  WHERE person = ?1 AND site = ?2`;
const RULES = {
  "content.read": { scope: "site.read", roles: ["viewer", "editor", "publisher", "owner"] },
  "content.edit": { scope: "site.write", roles: ["editor", "publisher", "owner"] },
};

const { ORIGIN, GRANT_KEY, CONTROL, PRIVATE_RATE, WORKSPACE } = env as Env;
let calls = 0;
let signingKey: Awaited<ReturnType<typeof importJWK>> | undefined;

const [text, version] = [z.string(), z.int().min(1)];
const TOOLS = {
  fetch: { description: "Read a draft.", inputSchema: z.strictObject({ id: text }) },
  search: { description: "Search the drafts.", inputSchema: z.strictObject({ query: text }) },
  edit_content: {
    description: "Replace exact text in a draft.",
    inputSchema: z.strictObject({ id: text, expected_version: version, replace: z.array(z.strictObject({ old: text, new: text })) }),
  },
};

function refused(refusal: string): CallToolResult {
  return { content: [{ type: "text", text: refusal }], isError: true };
}

async function dispatch({ role, scopes, tenant, ...caller }: Caller, operation: Operation, args: object): Promise<CallToolResult> {
  const [permission, json] = [PERMISSIONS[operation], JSON.stringify(args)];
  if (!RULES[permission].roles.includes(role) || !scopes.includes(RULES[permission].scope)) return refused("FORBIDDEN");
  const grant = await new SignJWT({ ...caller, operation, permission, digest: await sha256(json) } satisfies Grant)
    .setProtectedHeader({ alg: "EdDSA" })
    .setAudience(tenant)
    .setJti(crypto.randomUUID())
    .setExpirationTime(Math.floor(Date.now() / 1000) + 30)
    .sign((signingKey ??= await importJWK(JSON.parse(GRANT_KEY), "EdDSA")));
  const answer = await WORKSPACE.getByName(tenant).call(grant, json);
  if ("refusal" in answer) return refused(answer.refusal);
  return { content: [{ type: "text", text: JSON.stringify(answer.result) }], structuredContent: answer.result };
}

function newServer(caller: Caller): McpServer {
  const server = new McpServer({ name: "peer", version: "1" });
  server.registerTool("fetch", TOOLS.fetch, (args) => dispatch(caller, "fetch", args));
  server.registerTool("search", TOOLS.search, (args) => dispatch(caller, "search", args));
  server.registerTool("edit_content", TOOLS.edit_content, (args) => dispatch(caller, "edit_content", args));
  return server;
}

const stateless = createMcpHandler(({ authInfo }) => newServer(authInfo!.extra!.caller as Caller), { legacy: "reject" });

/** It takes the SDK's fastest path, as the public peer does. */
async function serveMcp(request: Request, _: Env, context: { props: Props; auth: { token: string; scope: string[] } }): Promise<Response> {
  const { props, auth } = context;
  const seat = await CONTROL.prepare(SEAT).bind(props.actor, props.site).first<Omit<Caller, keyof Props | "scopes">>();
  if (!seat) return new Response(null, { status: 403 });
  const [caller, parsedBody] = [{ ...props, ...seat, scopes: auth.scope }, await request.json()];
  if (await isLegacyRequest(request, parsedBody)) {
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await newServer(caller).connect(transport);
    return transport.handleRequest(request, { parsedBody });
  }
  return stateless.fetch(request, { parsedBody, authInfo: { token: auth.token, clientId: props.client, scopes: auth.scope, extra: { caller } } });
}

/** Stands in for importing, signing in and consenting, none of which is timed. */
async function setUp(request: Request, { OAUTH_PROVIDER }: Env): Promise<Response> {
  const url = new URL(request.url);
  if (url.pathname === "/import") return Response.json(await WORKSPACE.getByName("default").import(await request.text()));
  const [asked, actor] = [await OAUTH_PROVIDER.parseAuthRequest(request), url.searchParams.get("person")!];
  const props: Props = { actor, client: "Benchmark", site: "default" };
  const consent = { request: asked, userId: actor, metadata: {}, scope: asked.scope, props, revokeExistingGrants: false };
  return Response.json(await OAUTH_PROVIDER.completeAuthorization(consent));
}

const provider = new OAuthProvider<Env>({
  apiRoute: "/mcp",
  apiHandler: { fetch: serveMcp },
  defaultHandler: { fetch: setUp },
  authorizeEndpoint: "/authorize",
  tokenEndpoint: "/token",
  clientRegistrationEndpoint: "/register",
  scopesSupported: ["site.read", "site.write"],
  resourceMetadata: { resource: `${ORIGIN}/mcp`, authorization_servers: [ORIGIN] },
});

export default {
  async fetch(...[request, bindings, context]: Parameters<typeof provider.fetch>): Promise<Response> {
    const started = Date.now();
    if (++calls % 10 === 0 && !(await PRIVATE_RATE.limit({ key: "editor" })).success) return new Response(null, { status: 429 });
    const response = await provider.fetch(request, bindings, context);
    console.log(JSON.stringify({ method: request.method, status: response.status, duration_ms: Date.now() - started }));
    return response;
  },
};
