// The load run. docs/reliability.md says what it does.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { residentMegabytes, wasmMegabytes, withMeters } from "../bench/memory.ts";
import { newestWorkerd } from "../bench/runtime.ts";
import { eventually, freePorts, Workbench } from "../support/index.ts";
import { Heap } from "./support/heap.ts";
import { LoadClient, pagesFor } from "./support/load-client.ts";
import { ownerOf, resultOf, Site, type Reply } from "./support/site.ts";
import { faultyGateway, faultyTenant, type Fault } from "./support/wrappers.ts";

const [CLIENTS, TENANTS, FLOODERS] = [64, 20, 64];
const PHASES = ["calm", "flood", "failure", "calm again"] as const;
const WORKERS = ["public", "private", "tenant"] as const;
const SAMPLES_A_PHASE = 10;
const ISOLATE_MEGABYTES = 128;
/** How much more a Worker may keep at the end than halfway. */
const MOST_LATE_GROWTH_MEGABYTES = 3;
/** Each call hangs, and then resets the Object. */
const FAILURE: Fault = { part: "Object", kind: "abort", when: "before", milliseconds: 1000 };

interface Phase {
  name: (typeof PHASES)[number];
  /** Of the calls to the tenants that neither flood nor fail. */
  milliseconds: number[];
  /** By tenant, then by the gateway and the reply's code. */
  replies: Map<Site, Record<string, number>>;
  /** The most that was sampled. */
  megabytes: Record<string, number>;
}

const { values } = parseArgs({ options: { seconds: { type: "string", default: "600" } } });
if (!/^[1-9]\d*$/.test(values.seconds)) throw new Error("--seconds takes a whole number");
const phaseMilliseconds = (Number(values.seconds) * 1000) / PHASES.length;

const inspectorPort = await freePorts();
await using bench = await Workbench.start({
  inspectorPort,
  adapt(workers) {
    const [open, gateway, tenant] = withMeters(workers);
    return [open, faultyGateway(gateway), faultyTenant(tenant)];
  },
});
const owner = await ownerOf(bench);
const sites = Array.from({ length: TENANTS }, (_, index) => new Site(owner, `tenant-${index}`));
const [flooded, failing, ...others] = sites;
await Promise.all(sites.map(create));

using connections = new DisposableStack();
const heaps = await Promise.all(
  WORKERS.map(async (name) => ({ name, heap: connections.use(await Heap.of(name, inspectorPort)) })),
);

const phases: Phase[] = [];
const problems = new Set<string>();
/** Calls that carry the fault. */
const failures = { begun: 0, ended: 0 };
let isOver = false;

begin("calm");
const clients = Array.from({ length: CLIENTS }, (_, index) => work(new LoadClient(sites[index % TENANTS], index)));
await Promise.all([...clients, conduct().finally(() => (isOver = true))]);
judge();
console.log(
  JSON.stringify({ seconds: Number(values.seconds), phases: phases.map(summary), problems: [...problems] }, null, 2),
);
process.exitCode = problems.size === 0 ? 0 : 1;

async function create(site: Site): Promise<void> {
  // One person stands in for all of a tenant's editors, so only the flooded tenant keeps the usual quota.
  const limits = site === flooded ? {} : { calls_per_minute: 1_000_000 };
  const pages = pagesFor();
  await site.create(pages, { actions: { publish: "client" }, limits });
  const listed = async (): Promise<number> => resultOf(await site.publicTool("list_pages")).total;
  await eventually(async () => assert.equal(await listed(), Object.keys(pages).length));
}

function begin(name: Phase["name"]): void {
  phases.push({ name, milliseconds: [], replies: new Map(sites.map((site) => [site, {}])), megabytes: {} });
}

async function conduct(): Promise<void> {
  const floods: Promise<void>[] = [];
  for (const name of PHASES) {
    if (name !== "calm") begin(name);
    if (name === "flood") floods.push(...Array.from({ length: FLOODERS }, flood));
    const end = Date.now() + phaseMilliseconds;
    while (Date.now() + phaseMilliseconds / SAMPLES_A_PHASE / 2 < end)
      await Promise.all([sample(), sleep(phaseMilliseconds / SAMPLES_A_PHASE)]);
    for (const { name: worker, heap } of heaps) {
      await heap.collect();
      note(`${worker} heap kept`, await heap.megabytes());
    }
  }
  await Promise.all(floods);
}

async function work(client: LoadClient): Promise<void> {
  const isRunning = (): boolean => !isOver;
  while (isRunning()) {
    const [phase, started] = [phases.at(-1)!, performance.now()];
    const fault = client.site === failing && phase.name === "failure" ? FAILURE : undefined;
    if (fault) failures.begun++;
    const endedBefore = failures.ended;
    const { reply, isPublic } = await client.next(fault);
    if (fault) failures.ended++;
    if (others.includes(client.site)) phase.milliseconds.push(performance.now() - started);
    // Resetting an Object ends every call that it has, even one from the phase before or after.
    const mayFail = client.site === failing && !isPublic && failures.begun > endedBefore;
    record(phase, client.site, isPublic ? "public" : "private", reply, [
      (isPublic || client.site === flooded) && "QUOTA_EXCEEDED",
      mayFail && "UNAVAILABLE",
    ]);
  }
}

async function flood(): Promise<void> {
  const phase = phases.at(-1)!;
  while (phases.at(-1) === phase)
    record(phase, flooded, "private", await flooded.tool("list_content"), ["QUOTA_EXCEEDED"]);
}

function record(phase: Phase, site: Site, gateway: string, { code, detail }: Reply, excused: unknown[]): void {
  const [replies, kind] = [phase.replies.get(site)!, `${gateway} ${code}`];
  replies[kind] = (replies[kind] ?? 0) + 1;
  if (code !== "ok" && !excused.includes(code)) problems.add(`${phase.name}: ${site.name} answered ${code} ${detail}`);
}

function note(what: string, size: number): void {
  const { megabytes } = phases.at(-1)!;
  megabytes[what] = Math.max(megabytes[what] ?? 0, Number(size.toFixed(1)));
}

async function sample(): Promise<void> {
  bench.logs.push(...bench.logs.splice(0).filter((line) => line.startsWith("wasm bytes")));
  for (const { name, heap } of heaps) {
    note(`${name} wasm`, wasmMegabytes(bench.logs, name));
    note(`${name} heap`, await heap.megabytes());
  }
  if (process.platform === "linux") note("process", residentMegabytes(newestWorkerd()));
}

function judge(): void {
  const demand = (holds: unknown, problem: string): unknown => holds || problems.add(problem);
  const [, floodPhase, failurePhase, last] = phases;
  for (const { name, replies, megabytes } of phases) {
    for (const site of others)
      demand(
        replies.get(site)!["private ok"] && replies.get(site)!["public ok"],
        `${name}: ${site.name} was not served`,
      );
    for (const worker of WORKERS) {
      demand(
        megabytes[`${worker} wasm`] + megabytes[`${worker} heap`] < ISOLATE_MEGABYTES,
        `${name}: the ${worker} Worker outgrew an isolate`,
      );
    }
  }
  demand(floodPhase.replies.get(flooded)!["private QUOTA_EXCEEDED"], "the flood never reached the quota");
  demand(failurePhase.replies.get(failing)!["private UNAVAILABLE"], "the failing tenant never failed");
  demand(last.replies.get(failing)!["private ok"], "the failing tenant did not recover");
  for (const worker of WORKERS) {
    const kept = ({ megabytes }: Phase): number => megabytes[`${worker} wasm`] + megabytes[`${worker} heap kept`];
    demand(
      kept(last) <= kept(floodPhase) + MOST_LATE_GROWTH_MEGABYTES,
      `the ${worker} Worker's memory keeps growing`,
    );
  }
}

function summary({ name, milliseconds, replies, megabytes }: Phase): object {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const percentile = (share: number): number => Math.round(sorted[Math.floor(sorted.length * share)]);
  const ofOthers: Record<string, number> = {};
  for (const [code, count] of others.flatMap((site) => Object.entries(replies.get(site)!)))
    ofOthers[code] = (ofOthers[code] ?? 0) + count;
  const counts = { flooded: replies.get(flooded), failing: replies.get(failing), others: ofOthers };
  return { name, replies: counts, median_ms: percentile(0.5), p99_ms: percentile(0.99), megabytes };
}
