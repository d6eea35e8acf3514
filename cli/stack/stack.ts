// Starts the three Workers in workerd, and the demo identity provider beside them.

import { convertV4MiniflareOptions, fetch, Miniflare, type Request, type V4WorkerOptions } from "miniflare";
import { CLIENT_ID, ISSUER, OWNER, startIdentity } from "./identity.ts";
import type { Keys } from "./keys.ts";
import { migrate, scriptName, workerOptions, type Vars, type WorkerName } from "./workers.ts";

export interface StackOptions {
  /** The public gateway's. The private gateway has the next, and the identity provider the one after. */
  port: number;
  keys: Keys;
  /** Where KV, D1 and the Objects are kept. Without it they last until the stack stops. */
  storage?: string;
  log: (line: string) => void;
  vars?: Partial<Record<WorkerName, Vars>>;
  /** Changes the Workers, or adds to them, before they start. */
  adapt?: (workers: Record<WorkerName, V4WorkerOptions>) => V4WorkerOptions[];
  /** Lets the caller run SQL in the Objects. */
  inspect?: boolean;
  /** Opens workerd's inspector on this loopback port. */
  inspectorPort?: number;
}

export interface Stack {
  runtime: Miniflare;
  /** Runs the private gateway's cron trigger, which workerd leaves to its host. */
  tick(): Promise<void>;
  stop(): Promise<void>;
}

export function loopback(port: number): string {
  return `http://127.0.0.1:${port}`;
}

export async function startStack(options: StackOptions): Promise<Stack> {
  const identity = await startIdentity(options.port + 2, loopback(options.port + 1), options.keys);
  const runtime = new Miniflare(
    convertV4MiniflareOptions({
      host: "127.0.0.1",
      port: options.port,
      cf: false,
      telemetry: { enabled: false },
      resourcePersistencePath: options.storage,
      unsafeInspectDurableObjects: options.inspect,
      inspectorPort: options.inspectorPort,
      handleStructuredLogs: ({ message }: { message: string }) => options.log(message),
      workers: (options.adapt ?? Object.values)(workers(options)),
    }),
  );
  const stop = async (): Promise<void> => {
    identity.close().closeAllConnections();
    await runtime.dispose();
  };
  try {
    await migrate(runtime);
  } catch (error) {
    await stop();
    throw error;
  }
  const tick = async (): Promise<void> => void (await (await runtime.getWorker(scriptName("private"))).scheduled());
  return { runtime, tick, stop };
}

function workers({ port, keys, vars }: StackOptions): Record<WorkerName, V4WorkerOptions> {
  const gateway = workerOptions("private", {
    ENVIRONMENT: "development",
    ORIGIN: loopback(port + 1),
    PUBLIC_ORIGIN: loopback(port),
    FIRST_OWNER_EMAIL: OWNER,
    IDENTITY_KIND: "oidc",
    IDENTITY_ISSUER: ISSUER,
    IDENTITY_CLIENT_ID: CLIENT_ID,
    IDENTITY_CLIENT_SECRET: keys.identityClientSecret,
    TOKEN_KEYS: keys.tokenKey,
    GRANT_SIGNING_KEY: keys.grantKey.d,
    ...vars?.private,
  });
  return {
    // The first Worker gets the runtime's own port.
    public: workerOptions("public", { ...vars?.public }),
    private: {
      ...gateway,
      // Here every caller has one address, and no one else is served.
      ratelimits: { PRIVATE_RATE: { namespace_id: "1002", simple: { limit: 1e9, period: 60 } } },
      unsafeDirectSockets: [{ host: "127.0.0.1", port: port + 1 }],
      outboundService: (request: Request) => {
        const url = request.url.startsWith(`${ISSUER}/`)
          ? request.url.replace(ISSUER, loopback(port + 2))
          : request.url;
        return fetch(url, {
          method: request.method,
          headers: request.headers,
          body: request.body,
          duplex: "half",
          redirect: "manual",
        });
      },
    },
    tenant: workerOptions("tenant", {
      ENVIRONMENT: "development",
      GRANT_PUBLIC_KEYS: keys.grantKey.x,
      ...vars?.tenant,
    }),
  };
}
