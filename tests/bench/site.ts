// Publishes a folder of Markdown with the real product, and reads back what that put in KV.

import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { V4WorkerOptions } from "miniflare";
import { eventually, folderWith, pressgate, ROOT, succeeds, Workbench, type Agent } from "../support/index.ts";
import type { Deployment } from "./runtime.ts";

export interface PublicPage {
  id: string;
  title: string;
  url: string;
  text: string;
  metadata: { type: string; locale?: string; fields: Record<string, unknown> };
}

export interface PublishedSite {
  pages: PublicPage[];
  ours: Deployment;
}

/** The real limiter, with a limit that no run reaches. */
export const UNLIMITED = { PUBLIC_RATE: { namespace_id: "1", simple: { limit: 1e9, period: 60 } } } as const;

export function withoutRateLimits(workers: Record<string, V4WorkerOptions>): V4WorkerOptions[] {
  return Object.values(workers).map((worker) => {
    const limiters = Object.entries(worker.ratelimits ?? {}).map(([name, limiter]) => [name, { ...limiter, simple: UNLIMITED.PUBLIC_RATE.simple }]);
    return { ...worker, ratelimits: Object.fromEntries(limiters) };
  });
}

/** A copy of the folder, with the policy that `pressgate init` gives it unless it has one. */
export async function withPolicy(corpus: string): Promise<string> {
  const folder = folderWith();
  cpSync(corpus, folder, { recursive: true, dereference: true });
  if (!existsSync(join(folder, "pressgate.toml"))) await succeeds(pressgate(["init", folder]));
  return folder;
}

/** Waits until nothing is left to copy to KV. */
export async function settled(bench: Workbench, seconds: number = 600, viewer?: Agent): Promise<void> {
  const asking = viewer ?? (await bench.signIn("viewer"));
  await eventually(async () => assert.equal((await asking.call("get_overview")).public_copy, "up to date"), seconds);
}

export async function ourDeployment(bench: Workbench): Promise<Deployment> {
  const [kv, values] = [await bench.kv(), new Map<string, Buffer>()];
  const copy = async (name: string): Promise<unknown> => values.set(name, Buffer.from((await kv.get(name, "arrayBuffer"))!));
  let cursor: string | undefined;
  do {
    const listed = await kv.list({ cursor });
    const names: string[] = listed.keys.map(({ name }: { name: string }) => name);
    while (names.length > 0) await Promise.all(names.splice(0, 16).map(copy));
    cursor = listed.list_complete ? undefined : listed.cursor;
  } while (cursor);
  return { folder: join(ROOT, "public-worker/build"), values };
}

export async function listedIds(agent: Pick<Agent, "call">): Promise<string[]> {
  const ids: string[] = [];
  let cursor: string | undefined;
  do {
    const listing = await agent.call("list_pages", { limit: 200, cursor });
    ids.push(...listing.pages.map((page: { id: string }) => page.id));
    cursor = listing.next_cursor;
  } while (cursor);
  return ids;
}

export async function publish(corpus: string): Promise<Deployment> {
  await using bench = await Workbench.start();
  await bench.addSite("default", await withPolicy(corpus));
  await settled(bench);
  return await ourDeployment(bench);
}
