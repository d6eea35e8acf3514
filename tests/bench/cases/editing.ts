// A replacement across 1,000 pages, end to end through the official client, by the clock. It has no peer.

import assert from "node:assert/strict";
import { eventually, Workbench } from "../../support/index.ts";
import type { Case } from "../context.ts";
import { madeUpSite } from "../made-up.ts";
import { alone, type Row } from "../measure.ts";
import { settled } from "../site.ts";

async function measure(): Promise<Row[]> {
  await using bench = await Workbench.start();
  await bench.addSite("default", madeUpSite(1_000));
  await settled(bench);
  const editor = await bench.signIn("editor");
  // A search answers only once every draft is indexed.
  await eventually(() => editor.search("anything"), 600);
  const start = performance.now();
  // Every title starts with this word.
  const { plan_id, digest } = await editor.call("create_plan", { intent: "Rename", replace_all: { old: "On", new: "About" } });
  assert.equal((await editor.call("apply_plan", { plan_id, digest })).pages, 1_000);
  return [alone("plan-1000", performance.now() - start, "ms")];
}

export const EDITING: Case[] = [{ name: "plan-1000", measure }];
