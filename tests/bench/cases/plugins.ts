// A plugin's entries on 50 records, and on as many as it can hold. These have no peer.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, folderWith, pressgate, succeeds, Workbench } from "../../support/index.ts";
import type { Case } from "../context.ts";
import { madeUpPage } from "../made-up.ts";
import { alone, percentile, timeOf, type Row } from "../measure.ts";
import { Random } from "../random.ts";
import { newestWorkerd, TIME_UNIT } from "../runtime.ts";
import { withoutRateLimits } from "../site.ts";

const CALLS = 21;
const ADDED_AT_ONCE = 32;

async function measure(records: number): Promise<Row[]> {
  const [folder, random] = [folderWith(), new Random("sermons")];
  await succeeds(pressgate(["init", folder, "--template", "church"]));
  const policy = join(folder, "pressgate.toml");
  writeFileSync(policy, `${readFileSync(policy, "utf8").replaceAll('= "person"', '= "client"')}[limits]\ncalls_per_minute = 1000000\n`);
  await using bench = await Workbench.start({ adapt: withoutRateLimits });
  const pid = newestWorkerd();
  await bench.addSite("default", folder);
  await succeeds(bench.cli(["plugin", "install", join(folder, "plugins/sermons.plugin.json")]));
  const [publisher, visitor] = [await bench.signIn("publisher"), await bench.anonymous()];

  const words = (): string => madeUpPage(random).split("---\n")[2].slice(0, 700);
  const sermon = (number: number): object => ({ title: `Sermon ${number}`, passage: [`John ${number % 21}:1`], speaker: `Speaker ${number % 9}`, body: words() });
  const ids: string[] = [];
  const numbers = Array(records - CALLS).keys();
  const add = async (): Promise<void> => {
    for (const number of numbers) {
      ids.push((await publisher.call("sermons__add", { fields: sermon(number), published: true, idempotency_key: `${number}` })).id);
    }
  };
  await Promise.all(Array.from({ length: ADDED_AT_ONCE }, add));
  await eventually(async () => assert.equal((await visitor.call("sermons__research")).total, ids.length));

  const median = async (name: string, call: (round: number) => Promise<unknown>): Promise<Row> => {
    const times: number[] = [];
    for (let round = 0; round < CALLS; round++) times.push(await timeOf(pid, () => call(round)));
    return alone(`plugin-${records}-${name}`, percentile(times, 0.5), TIME_UNIT);
  };
  const query = (): string => `a sermon on ${words().split(" ").slice(2, 8).join(" ")}`;
  const found = async (result: Promise<{ total: number }>): Promise<void> => assert.ok((await result).total > 0);
  return [
    await median("public-search", () => found(visitor.call("sermons__research", { query: query() }))),
    await median("public-filter", (round) => found(visitor.call("sermons__research", { passage: `John ${round}` }))),
    await median("search", () => found(publisher.call("sermons__find", { query: query() }))),
    await median("get", (round) => publisher.call("sermons__get", { id: ids[round] })),
    await median("create", (round) => publisher.call("sermons__create", { fields: sermon(round), idempotency_key: `draft ${round}` })),
  ];
}

export const PLUGINS: Case[] = [
  { name: "plugin-scale", isSlow: true, measure: async () => [...(await measure(50)), ...(await measure(5_000))] },
];
