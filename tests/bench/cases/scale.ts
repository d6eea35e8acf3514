// A site of 25,000 pages and 170 MB: what publishing and searching it cost. It has no peer.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { WorkerName } from "../../../cli/stack/workers.ts";
import { Agent, pressgate, succeeds, Workbench } from "../../support/index.ts";
import { freePorts } from "../../support/ports.ts";
import { Client } from "../client.ts";
import { once, type Case } from "../context.ts";
import { madeUpSite } from "../made-up.ts";
import { alone, percentile, timeOf, type Row } from "../measure.ts";
import { heapMegabytes, residentMegabytes, wasmMegabytes, withMeters } from "../memory.ts";
import { queriesOf, type QueryKind } from "../queries.ts";
import { bare, newestWorkerd, TIME_UNIT, type Deployment } from "../runtime.ts";
import { ourDeployment, settled, UNLIMITED, type PublicPage } from "../site.ts";

const [SMALL, LARGE] = [250, 25_000];
const WORKERS: WorkerName[] = ["tenant", "private", "public"];

/** From the call to the written manifest, in the process that runs all three Workers and the simulators. */
async function publishOne(publisher: Agent, pid: number, page: number): Promise<number> {
  const { id, text, metadata } = await publisher.call("fetch", { id: `${page % 50}/${page}.md` });
  const { version } = await publisher.call("edit_content", { id, expected_version: metadata.version, set: { body: `${text}\nOne more line.\n` } });
  return timeOf(pid, async () => {
    assert.equal((await publisher.call("publish_content", { items: [{ id, version }] })).status, "done");
    await sleep(1_200);
  });
}

/** Everyone signs in first, since the import keeps the one process too busy for a sign-in's deadline. */
async function prepareImport(bench: Workbench): Promise<() => Promise<void>> {
  await bench.addSite("default", madeUpSite(1));
  const token = (await succeeds(bench.cli(["token", "create", "bench", "--publish", "--site", "default"]))).trim();
  const [viewer, folder] = [await bench.signIn("viewer"), madeUpSite(LARGE)];
  return async () => {
    await succeeds(pressgate(["import", folder, "--publish"], { env: { PRESSGATE_URL: bench.origin, PRESSGATE_TOKEN: token } }));
    await settled(bench, 600, viewer);
  };
}

async function samplePages(client: Client): Promise<PublicPage[]> {
  const pages: PublicPage[] = [];
  for (let page = 0; page < LARGE; page += 50) pages.push(await client.send(`/pages/0/${page}.json`));
  return pages;
}

/** Imports the site, and then 16 clients at once search a cold public gateway in every way. */
async function memory(): Promise<Row[]> {
  const inspectorPort = await freePorts();
  const adapt: typeof withMeters = (workers) => withMeters({ ...workers, public: { ...workers.public, ratelimits: UNLIMITED } });
  await using bench = await Workbench.start({ adapt, inspectorPort });
  const use = async (importSite: () => Promise<void>): Promise<void> => {
    await importSite();
    const client = new Client(bench.publicOrigin);
    await client.run(Array.from({ length: 16 }, () => ({ tool: "search", args: { query: "a first search" } })));
    const pages = await samplePages(client);
    for (const kind of ["keywords", "questions", "phrases", "typos"] as const) {
      await client.run(queriesOf(pages, kind, 200).map(({ query }) => ({ tool: "search", args: { query } })));
    }
    client.close();
  };
  const work = use(await prepareImport(bench));
  const peaks = await Promise.all(WORKERS.map((name) => heapMegabytes(inspectorPort, name, work)));
  return WORKERS.flatMap((name, index) => [
    alone(`scale-${name}-heap`, peaks[index], "MB"),
    alone(`scale-${name}-wasm`, wasmMegabytes(bench.logs, name), "MB"),
  ]);
}

async function publishing(): Promise<{ rows: Row[]; deployment: Deployment }> {
  await using bench = await Workbench.start();
  const pid = newestWorkerd();
  await bench.addSite("small", madeUpSite(SMALL));
  const importing = await timeOf(pid, await prepareImport(bench));
  const deployment = await ourDeployment(bench);
  const [large, small] = [await bench.signIn("publisher"), await Agent.connect(`${bench.origin}/sites/small/mcp`, { account: "publisher" })];
  const times: [number, number][] = [];
  for (let page = 0; page < 15; page++) times.push([await publishOne(large, pid, page * 17), await publishOne(small, pid, page * 17)]);
  const median = (side: number): number => percentile(times.slice(4).map((pair) => pair[side]), 0.5);
  const rows = [
    alone("scale-import", importing, TIME_UNIT),
    alone("scale-kv-keys", [...deployment.values.keys()].filter((key) => key.startsWith("default/")).length, "keys"),
    alone(`scale-publish-${SMALL}`, median(1), TIME_UNIT),
    alone(`scale-publish-${LARGE}`, median(0), TIME_UNIT),
  ];
  return { rows, deployment };
}

function segmentBytes(values: Deployment["values"]): number {
  const { segments } = JSON.parse(`${values.get("default/manifest")}`).generations[0];
  return segments.reduce((sum: number, { bytes }: { bytes: number }) => sum + bytes, 0);
}

async function searching(deployment: Deployment): Promise<Row[]> {
  await using running = await (await bare(deployment))();
  const { client, pid } = running;
  const idle = residentMegabytes(pid);
  const cold = await timeOf(pid, () => client.call("search", { query: "a first search" }));
  let resident = residentMegabytes(pid);
  const pages = await samplePages(client);
  /** The kinds take turns, and the first third only warms up. */
  const timesOf = async (name: string, kinds: QueryKind[], count: number): Promise<Row[]> => {
    const [first, ...others] = kinds.map((kind) => queriesOf(pages, kind, count));
    const times: number[] = [];
    let [found, cutShort] = [0, 0];
    const search = async (query: string): Promise<void> => {
      const { results, note } = await client.call("search", { query });
      found += Math.sign(results.length);
      cutShort += Number(note?.startsWith("Too many pages") ?? false);
    };
    for (const { query } of first.flatMap((query, index) => [query, ...others.map((other) => other[index])])) {
      times.push(await timeOf(pid, () => search(query)));
      resident = Math.max(resident, residentMegabytes(pid));
    }
    assert.ok(found > 0.9 * times.length, `too many of the ${kinds} found nothing`);
    const rows = [50, 99].map((share) => alone(`scale-${name}-p${share}`, percentile(times.slice(times.length / 3), share / 100), TIME_UNIT));
    return kinds.includes("phrases") ? [...rows, alone(`scale-${name}-cut-short`, (100 * cutShort) / times.length, "%")] : rows;
  };
  return [
    alone("scale-segments", segmentBytes(deployment.values) / 1e6, "MB"),
    alone("scale-search-cold", cold, TIME_UNIT),
    ...(await timesOf("search", ["keywords", "questions"], 1_500)),
    ...(await timesOf("phrases", ["phrases"], 600)),
    ...(await timesOf("typos", ["typos"], 600)),
    alone("scale-public-resident", resident - idle, "MB"),
  ];
}

const published = once(publishing);

export const SCALE: Case[] = [
  { name: "scale-publish", isSlow: true, measure: async () => (await published()).rows },
  { name: "scale-search", isSlow: true, measure: async () => searching((await published()).deployment) },
  { name: "scale-memory", isSlow: true, measure: memory },
];
