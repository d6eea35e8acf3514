// Every tool, route, command and console page on sites of several sizes: whether any costs more as the site grows than
// its job does. It has no peer, and needs Linux.

import assert from "node:assert/strict";
import { pressgate, succeeds } from "../../support/index.ts";
import type { Case, Context, NotedRow } from "../context.ts";
import { alone, percentile } from "../measure.ts";
import { CLI, FIRST_IMPORT, UNTIMED_COMMANDS } from "../operations/cli.ts";
import { CONSOLE } from "../operations/console.ts";
import { EDITING, HISTORY } from "../operations/editing.ts";
import { PUBLICATION } from "../operations/publication.ts";
import { READING } from "../operations/reading.ts";
import { Site } from "../operations/site.ts";
import { Stopwatch, type Scenario } from "../operations/stopwatch.ts";
import { TIME_UNIT } from "../runtime.ts";

/** How far a cost may outgrow its job before it is marked. Indexes deepen, and a larger site fits no cache. */
const SLACK = { constant: 2, linear: 1.5 };

async function commandsBelow(command: string[]): Promise<string[]> {
  const help = await succeeds(pressgate([...command, "--help"]));
  const names = Array.from((/^Commands:\n([^]*?)\n\n/m.exec(help)?.[1] ?? "").matchAll(/^ {2}(?!help)(\S+)/gm), ([, name]) => name);
  return names.length === 0 ? [command.join(" ")] : (await Promise.all(names.map((name) => commandsBelow([...command, name])))).flat();
}

/** Each tool that a gateway lists, and each command that the CLI does. */
async function offered(site: Site): Promise<string[]> {
  const names = (await commandsBelow([])).filter((command) => !UNTIMED_COMMANDS.includes(command)).map((command) => `cli ${command}`);
  for (const gateway of ["public", "private"] as const) {
    const { result } = await site[gateway].send("/mcp", JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }));
    names.push(...result.tools.map(({ name }: { name: string }) => `${gateway} ${name}`));
  }
  return names;
}

function rowsOf(sizes: number[], stopwatches: Stopwatch[]): NotedRow[] {
  const rows = Array.from(stopwatches[0].times, ([name, { job }]) => {
    const times = stopwatches.map((stopwatch) => percentile(stopwatch.times.get(name)!.samples, 0.5));
    const [growth, siteGrowth] = [times, sizes].map((values) => values.at(-1)! / (values.at(-2) ?? values[0]));
    const isTooSteep = growth > SLACK[job] * (job === "linear" ? siteGrowth : 1);
    const smaller = times.slice(0, -1).map((time, index) => `${time.toFixed()} on ${sizes[index]}`.padStart(18));
    const note = `${smaller.join("")} ${growth.toFixed(1).padStart(6)}× for a ${job} job${isTooSteep ? "  TOO STEEP" : ""}`;
    return { ...alone(name, times.at(-1)!, TIME_UNIT), note, job, times, growth, isTooSteep };
  });
  const steep = alone("operations-too-steep", rows.filter(({ isTooSteep }) => isTooSteep).length, `of ${rows.length}`);
  return [...rows.toSorted((one, other) => one.case.localeCompare(other.case)), steep];
}

async function measure({ sizes }: Context): Promise<NotedRow[]> {
  assert.equal(process.platform, "linux", "operations reads CPU times from /proc");
  const sites: Site[] = [];
  try {
    for (const pages of sizes) sites.push(await Site.start(pages));
    const stopwatches = sites.map((site) => new Stopwatch(site));
    // The sites take turns, so that whatever else the machine is doing falls on all.
    const play = async ({ rounds, waits, run }: Scenario): Promise<void> => {
      for (let round = 0; round < rounds; round++) {
        if (waits) await Promise.all(sites.map((site, index) => run(stopwatches[index], site, round)));
        else for (const [index, site] of sites.entries()) await run(stopwatches[index], site, round);
      }
    };
    for (const scenario of [FIRST_IMPORT, HISTORY, ...PUBLICATION, ...EDITING, ...READING, ...CONSOLE]) {
      await play(scenario);
      await Promise.all(sites.map((site) => site.settle()));
    }
    const untimed = new Set(await offered(sites[0]));
    for (const scenario of CLI) await play(scenario);
    for (const name of stopwatches[0].times.keys()) untimed.delete(name.split(":")[0]);
    assert.deepEqual([...untimed], [], "these are offered, and not timed");
    return rowsOf(sizes, stopwatches);
  } finally {
    await Promise.all(sites.map((site) => site[Symbol.asyncDispose]()));
  }
}

export const OPERATIONS: Case[] = [{ name: "operations", isSlow: true, measure }];
