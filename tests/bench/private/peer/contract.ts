// What the peer's two Workers share.

export interface Grant {
  actor: string;
  name: string;
  client: string;
  site: string;
  operation: Operation;
  permission: string;
  /** The SHA-256 of the arguments' JSON. */
  digest: string;
}

export const PERMISSIONS = { fetch: "content.read", search: "content.read", edit_content: "content.edit" } as const;
export type Operation = keyof typeof PERMISSIONS;

export type Answer = { result: Record<string, unknown> } | { refusal: string };

/** A draft, as `fetch` gives it. */
export interface Draft {
  id: string;
  title: string;
  text: string;
  url: string;
  metadata: { type: string; path: string; version: number; fields: object; sections: string[] };
}

export async function sha256(text: string): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).toHex();
}
