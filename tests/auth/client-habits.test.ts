// Habits of real clients, against the built gateway. private-worker/src/tests/client_habits.rs has their variations.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Response } from "miniflare";
import { Browser, browserOf, REDIRECT_URL, Workbench } from "../support/index.ts";
import { notFound, withWeb } from "./support/adapt.ts";
import { Admin, post, rpc, send } from "./support/calls.ts";
import { OAuthClient } from "./support/oauth-client.ts";

const ALL_SCOPES = "site.read site.write site.publish site.audience";

const documents = new Map<string, () => Response | Promise<Response>>();
const bench = await Workbench.start({ adapt: withWeb((request) => (documents.get(request.url) ?? notFound)()) });
after(() => bench.stop());
const { origin, privateMcp } = bench;
const admin = await Admin.logIn(bench);
for (const name of ["default", "docs"]) await admin.do("/sites", { name });

const register = (metadata?: object): Promise<OAuthClient> => OAuthClient.register(origin, metadata);
const statusAt = async (url: string, token: string): Promise<number> => (await rpc(url, token, "ping")).status;

function publishing(metadata: object, serve = async (document: object) => Response.json(document)): OAuthClient {
  const client_id = `https://agent.example.org/${documents.size}.json`;
  const document = { client_id, redirect_uris: [REDIRECT_URL], ...metadata };
  documents.set(client_id, () => serve(document));
  return new OAuthClient(origin, document);
}

async function assertConnects(client: OAuthClient, changes = {}, browser?: Browser): Promise<void> {
  assert.equal(await statusAt(privateMcp, (await client.connect(changes, browser)).access_token), 200);
}

test("lists localhost and listens on a random port", async () => {
  const client = await register({ redirect_uris: ["http://localhost/callback"] });
  const redirect_uri = "http://localhost:1/callback";
  await assertConnects(client, { redirect_uri }, new Browser("owner@example.com", redirect_uri));
  assert.equal((await send(client.authorizeUrl({ redirect_uri: "http://localhost:1/other" }))).status, 400);
});

test("lists the jwt-bearer grant in its document", async () => {
  await assertConnects(
    publishing({ grant_types: ["authorization_code", "urn:ietf:params:oauth:grant-type:jwt-bearer"] }),
  );
});

test("registers with the device grant", async () => {
  const client = await register({
    grant_types: ["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
  });
  assert.deepEqual(client.metadata.grant_types, ["authorization_code", "refresh_token"]);
});

test("prefers private_key_jwt and also supports none", async () => {
  const methods = ["private_key_jwt", "none"];
  await assertConnects(
    publishing({ token_endpoint_auth_method: methods[0], token_endpoint_auth_methods_supported: methods }),
  );
});

test("refreshes without a resource", async () => {
  const [client, resource] = [await register(), `${origin}/sites/docs/mcp`];
  const { access_token } = (await client.refresh((await client.connect({ resource })).refresh_token)).body;
  assert.deepEqual([await statusAt(resource, access_token), await statusAt(privateMcp, access_token)], [200, 401]);
});

test("sends a resource with a query string", async () => {
  await assertConnects(await register(), { resource: `${privateMcp}?source=plugin` });
});

test("reads the root metadata and compares the resource exactly", async () => {
  const resourceAt = async (path: string) =>
    (await send(`${origin}/.well-known/oauth-protected-resource${path}`)).body.resource;
  assert.equal(await resourceAt(""), privateMcp);
  for (const path of ["/mcp", "/sites/docs/mcp"]) assert.equal(await resourceAt(path), origin + path);
});

test("checks iss on the redirect", async () => {
  const { issuer } = (await send(`${origin}/.well-known/oauth-authorization-server`)).body;
  assert.deepEqual([(await (await register()).authorize()).iss, issuer], [origin, origin]);
});

test("asks for openid email profile", async () => {
  assert.equal((await (await register()).connect({ scope: "openid email profile" })).scope, ALL_SCOPES);
});

test("registers with no scope", async () => {
  assert.equal((await (await register({ scope: "" })).connect({ scope: ALL_SCOPES })).scope, ALL_SCOPES);
});

test("never steps up after a 403", async () => {
  const scope = (await send(privateMcp)).headers.get("www-authenticate")!.match(/scope="(.*)"/)![1];
  assert.equal((await (await register()).connect({ scope })).scope, ALL_SCOPES);
});

test("would follow a 307 with a POST, in a browser that applies form-action to redirects", async () => {
  const browser = browserOf("owner");
  const signIn = await browser.open((await register()).authorizeUrl());
  const consent = await browser.submit(signIn);
  for (const page of [signIn, consent])
    assert.doesNotMatch(page.headers.get("content-security-policy")!, /form-action/);

  const inputs = consent.document.querySelectorAll("form[action='/authorize'] input");
  const body = new URLSearchParams(
    inputs.map((input): [string, string] => [input.attributes.name, input.attributes.value]),
  );
  body.set("site", "default");
  body.set("decision", "allow");
  const answer = await browser.fetch(`${origin}/authorize`, { method: "POST", body });
  assert.equal(answer.status, 303);
  assert.ok(answer.headers.get("location")!.startsWith(`${REDIRECT_URL}?code=`));
});

test("runs in a web page", async () => {
  const headers = { origin: "https://agent.example.org" };
  for (const path of ["/.well-known/oauth-authorization-server", "/register", "/token", "/mcp"]) {
    const preflight = await send(origin + path, { method: "OPTIONS", headers });
    const answer = await send(origin + path, { method: path.includes("well-known") ? "GET" : "POST", headers });
    assert.equal(preflight.status, 204);
    assert.match(preflight.headers.get("access-control-allow-headers")!, /authorization/);
    for (const each of [preflight, answer]) assert.equal(each.headers.get("access-control-allow-origin"), "*");
  }
  assert.equal((await send(privateMcp, { headers })).headers.get("access-control-expose-headers"), "WWW-Authenticate");
});

test("insists on cache hints in 2026-07-28", async () => {
  const [version, method] = ["2026-07-28", "tools/list"];
  const meta = { "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} };
  const message = { jsonrpc: "2.0", id: 1, method, params: { _meta: meta } };
  const headers = { "mcp-protocol-version": version, "mcp-method": method };
  const { result } = (await post(privateMcp, (await bench.tokens("owner")).access_token, message, headers)).body;
  assert.deepEqual([result.cacheScope, result.ttlMs], ["private", 0]);
});

test("allows one connection for each URL", async () => {
  for (const site of ["default", "docs"]) {
    const path = `/sites/${site}/mcp`;
    const { body } = await rpc(origin + path, (await bench.tokens("owner", path)).access_token, "initialize");
    assert.equal(body.result.serverInfo.name, `Pressgate editor (${site}) - DEV`);
  }
});

test("streams its request, with no length", async () => {
  const headers = { authorization: `Bearer ${(await bench.tokens("owner")).access_token}` };
  const stream = async (bytes: number): Promise<number> => {
    const body = new Blob(['{"jsonrpc":"2.0","id":1,"method":"ping"}'.padEnd(bytes)]).stream();
    return (await send(privateMcp, { method: "POST", headers, body, duplex: "half" })).status;
  };
  assert.deepEqual([await stream(128 * 1024), await stream(128 * 1024 + 1)], [200, 413]);
});

test("a client's document is not followed through a redirect, past its size or beyond its time", async () => {
  let served: object = {};
  documents.set("https://agent.example.org/moved", () => Response.json(served));
  const clients = [
    publishing(
      {},
      async (document) => ((served = document), Response.redirect("https://agent.example.org/moved", 302)),
    ),
    publishing({ padding: "x".repeat(17_000) }),
    publishing({}, (document) => sleep(7_000, Response.json(document), { ref: false })),
  ];
  for (const page of await Promise.all(clients.map((client) => send(client.authorizeUrl())))) {
    assert.equal(page.status, 400);
    assert.match(page.body, /must answer within five seconds and 16 KiB, without a redirect/);
  }
});
