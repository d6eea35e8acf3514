// The little of the Workers runtime that the peer uses. Cloudflare's own declarations clash with Node's.

declare module "cloudflare:workers" {
  export const env: unknown;

  interface Sql {
    exec<Row>(sql: string, ...values: unknown[]): { one(): Row; toArray(): Row[] };
  }

  export class DurableObject<Env> {
    protected readonly env: Env;
    protected readonly ctx: { id: { name: string }; storage: { sql: Sql; setAlarm(time: number): Promise<void> } };
  }
}

interface Uint8Array {
  toHex(): string;
}
