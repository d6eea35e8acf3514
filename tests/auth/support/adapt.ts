// Ways to change what surrounds the private gateway. The gateway itself is always the real build.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Response, type Request, type V4WorkerOptions } from "miniflare";
import { ISSUER } from "../../../cli/stack/identity.ts";
import type { StackOptions } from "../../../cli/stack/stack.ts";
import { workerOptions, type Vars } from "../../../cli/stack/workers.ts";
import { ROOT } from "../../support/index.ts";

export type Adapt = NonNullable<StackOptions["adapt"]>;
export type Web = (request: Request) => Response | Promise<Response>;

export function isolatedFile(name: "private" | "tenant"): string {
  return join(ROOT, `bindings/isolated/${name}.wrangler.toml`);
}

/** Answers the gateway's fetches from this process, so that none but the demo provider's opens a socket. */
export function withWeb(web: Web): Adapt {
  return (workers) => {
    const toProvider = workers.private.outboundService as Web;
    const isProvider = ({ origin, hostname }: URL): boolean => origin === ISSUER || hostname === "127.0.0.1";
    const outboundService: Web = (request) => (isProvider(new URL(request.url)) ? toProvider : web)(request);
    return Object.values({ ...workers, private: { ...workers.private, outboundService } });
  };
}

export function notFound(): Response {
  return new Response(null, { status: 404 });
}

export const selfHosted: Adapt = (workers) => Object.values({ ...workers, private: observed(workers.private) });

/** The isolated profile's binding files. `deployed` maps each tenant that has a Worker to that Worker's TENANT_ID. */
export function isolated(deployed: Record<string, string>): Adapt {
  return (workers) => {
    const tenants = Object.entries(deployed).map(([tenant, TENANT_ID]) => ({
      ...workerOptions("tenant", { ...(workers.tenant.bindings as Vars), TENANT_ID }, isolatedFile("tenant")),
      name: `pressgate-tenant-${tenant}`,
    }));
    const gateway = {
      ...workers.private,
      ...workerOptions("private", workers.private.bindings as Vars, isolatedFile("private")),
      // workerd has no dispatch namespaces, so observer.js makes one out of these.
      dispatchNamespaces: undefined,
      serviceBindings: Object.fromEntries(tenants.map(({ name }) => [name, name])),
    };
    return [workers.public, observed(gateway as V4WorkerOptions), ...tenants];
  };
}

/** The isolated profile, with a tenant `default` that never answers. */
export const withHangingTenant: Adapt = (workers) => {
  const [publicGateway, gateway] = isolated({})(workers);
  const serviceBindings = { "pressgate-tenant-default": () => new Promise<Response>(() => {}) };
  return [publicGateway, { ...gateway, serviceBindings }];
};

function observed(gateway: V4WorkerOptions): V4WorkerOptions {
  const { modulesRoot, modules } = gateway as { modulesRoot: string; modules: object[] };
  const contents = readFileSync(join(import.meta.dirname, "observer.js"), "utf8");
  const observer = { type: "ESModule", path: join(modulesRoot, "observer.js"), contents };
  return { ...gateway, modules: [observer, ...modules] } as V4WorkerOptions;
}
