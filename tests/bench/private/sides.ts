// The two private stacks, each with the same site, editor and number of connections.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import type { V4WorkerOptions } from "miniflare";
import { OAuthClient } from "../../auth/support/oauth-client.ts";
import { browserOf, eventually, folderWith, REDIRECT_URL, Workbench, type Agent } from "../../support/index.ts";
import { Client } from "../client.ts";
import type { Pair } from "../measure.ts";
import { scriptIn } from "../runtime.ts";
import { settled, withPolicy } from "../site.ts";
import type { Draft } from "./peer/contract.ts";

export const CONNECTIONS = 16;
export const FORM = { "content-type": "application/x-www-form-urlencoded" };

export interface Tokens {
  client_id: string;
  access_token: string;
  refresh_token: string;
}

export interface Side {
  gateway: V4WorkerOptions;
  tenant: V4WorkerOptions;
  /** Miniflare's folder with the D1 database, and any Objects. Each start takes a copy. */
  storage: string;
  /** Makes a started stack ready, and gives each connection a grant of its own. */
  prepare(client: Client): Promise<Tokens[]>;
}

/** What requests name as their host, whichever port they go to. */
export const PEER_HOST = "localhost";

function times<T>(count: number, make: () => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, make));
}

/** Those that one `fetch` gives whole. */
async function draftsOf(editor: Agent): Promise<Draft[]> {
  const drafts: Draft[] = [];
  let cursor: string | undefined;
  do {
    const listing = await editor.call("list_content", { limit: 100, cursor });
    const fetched = await Promise.all(listing.items.map(({ id }: Draft) => editor.call("fetch", { id })));
    drafts.push(...fetched.filter(({ next_cursor }) => !next_cursor));
    cursor = listing.next_cursor;
  } while (cursor);
  return drafts;
}

async function bundle(file: string): Promise<Partial<V4WorkerOptions>> {
  const folder = folderWith();
  const options = { bundle: true, minify: true, format: "esm" as const, conditions: ["workerd"], external: ["cloudflare:*"] };
  await build({ ...options, entryPoints: [join(import.meta.dirname, "peer", file)], outfile: join(folder, "index.js") });
  return scriptIn(folder);
}

async function signInToPeer(client: Client, person: string): Promise<Tokens> {
  const { client_id } = await client.send("/register", JSON.stringify({ redirect_uris: [REDIRECT_URL], token_endpoint_auth_method: "none" }));
  const proof = { code_challenge: "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM", code_challenge_method: "S256" };
  const query = new URLSearchParams({ response_type: "code", client_id, redirect_uri: REDIRECT_URL, scope: "site.read site.write", person, ...proof });
  const code = new URL((await client.send(`/authorize?${query}`)).redirectTo).searchParams.get("code")!;
  // The verifier and its challenge are RFC 7636's example.
  const form = { grant_type: "authorization_code", code, client_id, redirect_uri: REDIRECT_URL, code_verifier: "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk" };
  return { client_id, ...(await client.send("/token", String(new URLSearchParams(form)), FORM)) };
}

/** The real product imports the folder and signs an editor in. The peer gets the same drafts and the same D1 database. */
export async function buildSides(corpus: string): Promise<Pair<Side> & { drafts: Draft[] }> {
  const [folder, storage, workers] = [await withPolicy(corpus), folderWith(), [] as V4WorkerOptions[]];
  appendFileSync(join(folder, "pressgate.toml"), "\n[limits]\ncalls_per_minute = 1000000\n");
  await using bench = await Workbench.start({ storage, adapt: (all) => (workers.push(all.private, all.tenant), Object.values(all)) });
  await bench.addSite("default", folder);
  await settled(bench);
  const editor = await bench.signIn("editor");
  await eventually(() => editor.search("anything"), 600);
  const drafts = await draftsOf(editor);
  const tokens = await times(CONNECTIONS, async () => {
    const client = await OAuthClient.register(bench.origin, { token_endpoint_auth_method: "none" });
    return { client_id: client.metadata.client_id, ...(await client.connect({}, browserOf("editor"))) } as Tokens;
  });
  const person = String(await (await bench.d1()).prepare("SELECT id FROM people WHERE email = 'editor@example.com'").first("id"));

  const [gateway, tenant] = [{ ...workers[0], unsafeDirectSockets: undefined, outboundService: undefined }, workers[1]];
  const { compatibilityDate, compatibilityFlags, d1Databases, ratelimits } = gateway;
  const { d, x } = bench.keys.grantKey;
  const key = { kty: "OKP", crv: "Ed25519", x };
  const peer = {
    gateway: {
      ...(await bundle("gateway.ts")),
      name: "peer-gateway",
      compatibilityDate,
      compatibilityFlags,
      d1Databases,
      ratelimits,
      bindings: { ORIGIN: `http://${PEER_HOST}`, GRANT_KEY: JSON.stringify({ ...key, d }) },
      kvNamespaces: { OAUTH_KV: "oauth" },
      durableObjects: { WORKSPACE: { className: "Workspace", scriptName: "peer-tenant" } },
    } as V4WorkerOptions,
    tenant: {
      ...(await bundle("workspace.ts")),
      name: "peer-tenant",
      compatibilityDate,
      compatibilityFlags,
      bindings: { GRANT_KEY: JSON.stringify(key) },
      durableObjects: { WORKSPACE: { className: "Workspace", useSQLite: true } },
    } as V4WorkerOptions,
    storage,
    async prepare(client: Client): Promise<Tokens[]> {
      assert.equal(await client.send("/import", JSON.stringify(drafts)), drafts.length);
      return times(CONNECTIONS, () => signInToPeer(client, person));
    },
  };
  return { ours: { gateway, tenant, storage, prepare: async () => structuredClone(tokens) }, peer, drafts };
}
