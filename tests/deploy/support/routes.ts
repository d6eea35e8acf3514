// The routes of Cloudflare's API that wrangler calls, below /accounts/ID.

import { randomUUID } from "node:crypto";
import { Refusal, type Account, type Script } from "./account.ts";

type Handler = (request: Request, ...parts: string[]) => unknown;

const json = (request: Request): Promise<any> => request.json();

function page<T>(request: Request, all: T[]): T[] {
  const query = new URL(request.url).searchParams;
  const [number, size] = [Number(query.get("page") ?? 1), Number(query.get("per_page") ?? 20)];
  return all.slice((number - 1) * size, number * size);
}

/** Each key is a method and a path, in which `*` is any one part. */
export function routesOf(account: Account): Record<string, Handler> {
  const versions = new Map<string, Script>();
  const describe = (name: string): object => {
    return { tag: name, tags: [], last_deployed_from: "wrangler", migration_tag: account.script(name).migrationTag };
  };
  const upload = async (request: Request, name: string): Promise<object> => {
    account.deploy(name, await account.version(name, await request.formData()));
    return { id: name, deployment_id: randomUUID() };
  };
  const subdomain = (name: string): object => ({ enabled: account.script(name).onWorkersDev, previews_enabled: false });

  return {
    "GET /storage/kv/namespaces": (request) =>
      page(
        request,
        [...account.kv].map(([id, title]) => ({ id, title })),
      ),
    "POST /storage/kv/namespaces": async (request) => ({ id: account.createKv((await json(request)).title) }),

    "GET /d1/database": (request) =>
      page(
        request,
        [...account.d1].map(([uuid, { name }]) => ({ uuid, name })),
      ),
    "POST /d1/database": async (request) => {
      const { name } = await json(request);
      return { name, uuid: account.createD1(name) };
    },
    "POST /d1/database/*/query": async (request, id) => [
      { success: true, meta: { duration: 1 }, results: account.query(id, (await json(request)).sql) },
    ],

    "GET /workers/dispatch/namespaces": () => [...account.dispatchNamespaces].map((name) => ({ namespace_name: name })),
    "GET /workers/dispatch/namespaces/*": (_, name) => {
      if (!account.dispatchNamespaces.has(name)) throw new Refusal(404, 100119, "no such namespace");
      return { namespace_name: name };
    },
    "POST /workers/dispatch/namespaces": async (request) => {
      account.dispatchNamespaces.add((await json(request)).name);
      return { namespace_id: randomUUID() };
    },
    "GET /workers/dispatch/namespaces/*/scripts/*": (_, space, name) => ({ script: describe(`${space}/${name}`) }),
    "PUT /workers/dispatch/namespaces/*/scripts/*": (request, space, name) => {
      if (!account.dispatchNamespaces.has(space)) throw new Refusal(404, 100119, "no such namespace");
      return upload(request, `${space}/${name}`);
    },

    "GET /workers/services/*": (_, name) => ({ default_environment: { script: describe(name) } }),
    "PUT /workers/scripts/*": upload,
    "POST /workers/scripts/*/versions": async (request, name) => {
      const id = randomUUID();
      versions.set(id, await account.version(name, await request.formData()));
      return { id, resources: { script: {} } };
    },
    "GET /workers/scripts/*/deployments": (_, name) => account.script(name) && { deployments: [] },
    "POST /workers/scripts/*/deployments": async (request, name) => {
      account.deploy(name, versions.get((await json(request)).versions[0].version_id)!);
    },
    "GET /workers/scripts/*/settings": (_, name) => ({ bindings: account.script(name).bindings }),
    "PATCH /workers/scripts/*/script-settings": () => {},

    "GET /workers/scripts/*/secrets": (_, name) => {
      return Object.keys(account.values(name, "secret_text")).map((name) => ({ name, type: "secret_text" }));
    },
    "PATCH /workers/scripts/*/secrets-bulk": async (request, name) => {
      account.setSecrets(name, (await json(request)).secrets);
    },

    "GET /workers/subdomain": () => ({ subdomain: "stand-in" }),
    "GET /workers/workers/*": (_, name) => ({ subdomain: subdomain(name) }),
    "POST /workers/scripts/*/subdomain": async (request, name) => {
      account.script(name).onWorkersDev = (await json(request)).enabled;
      return subdomain(name);
    },
    "POST /workers/scripts/*/domains/changeset": () => ({ added: [], removed: [], updated: [], conflicting: [] }),
    "PUT /workers/scripts/*/domains/records": async (request, name) => {
      account.script(name).domains = (await json(request)).origins.map((origin: any) => origin.hostname);
    },
    "PUT /workers/scripts/*/schedules": async (request, name) => {
      account.script(name).crons = (await json(request)).map((schedule: any) => schedule.cron);
    },
  };
}
