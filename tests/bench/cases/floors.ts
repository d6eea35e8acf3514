// Workers that do none of our work, against the peer. Their ratios are the most that ours could be on this machine.

import assert from "node:assert/strict";
import { folderWith } from "../../support/index.ts";
import type { Call } from "../client.ts";
import type { Case, Context } from "../context.ts";
import { cold, cost, type Row } from "../measure.ts";
import { bare } from "../runtime.ts";
import { BARE, fetchOf, searches, timeOfFetch } from "./speed.ts";

/** Reads what any search must, and searches nothing. */
const ONLY_READING = `export default {
  async fetch(request, { PUBLIC_RATE, PUBLIC_CONTENT }) {
    await PUBLIC_RATE.limit({ key: "" });
    const { id } = await request.json();
    const { generations } = await PUBLIC_CONTENT.get("default/manifest", "json");
    const blobs = await Promise.all(generations[0].segments.map(({ blob }) => PUBLIC_CONTENT.get("default/blobs/" + blob, "arrayBuffer")));
    return Response.json({ id, result: { structuredContent: { isRead: blobs.every(Boolean) } } });
  },
};`;

/** Has the bytes of each page's reply in memory. */
const ONLY_REPLYING = `const replies = {};
export default {
  async fetch(request, { PUBLIC_RATE, PUBLIC_CONTENT }) {
    await PUBLIC_RATE.limit({ key: "" });
    const { id } = JSON.parse(await request.text()).params.arguments;
    return new Response((replies[id] ??= await PUBLIC_CONTENT.get(id, "arrayBuffer")));
  },
};`;

async function coldFloor(context: Context): Promise<Row[]> {
  const ours = await bare({ folder: folderWith({ "index.js": ONLY_READING }), values: (await context.deployments()).ours.values });
  const first = searches(await context.pages(), "questions", BARE.coldStarts).map((call): Call => ({
    ...call,
    check: (answer, side) => (side === "ours" ? assert.ok(answer.isRead) : call.check!(answer, side)),
  }));
  return [cost("search-cold-floor", await cold({ ours, peer: (await context.bare()).peer }, first))];
}

async function fetchFloor(context: Context): Promise<Row[]> {
  const [starters, pages, values] = [await context.bare(), await context.pages(), new Map<string, Buffer>()];
  await using gateway = await starters.ours();
  for (const { id } of pages) {
    const structuredContent = await gateway.client.call("fetch", { id });
    const content = [{ type: "text", text: JSON.stringify(structuredContent) }];
    values.set(id, Buffer.from(JSON.stringify({ result: { content, structuredContent } })));
  }
  await using ours = await (await bare({ folder: folderWith({ "index.js": ONLY_REPLYING }), values }))();
  await using peer = await starters.peer();
  await peer.client.call("search", { query: pages[0].title });
  for (const { client } of [ours, peer]) await client.run(pages.map(fetchOf));
  return [cost("fetch-floor", await timeOfFetch(pages, { ours, peer }, BARE.calls))];
}

export const FLOORS: Case[] = [
  { name: "search-cold-floor", isSlow: true, measure: coldFloor },
  { name: "fetch-floor", isSlow: true, measure: fetchFloor },
];
