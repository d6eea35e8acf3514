// Makes several runs at once, in one stack that is kept on disk so that it can be killed.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import type { V4WorkerOptions } from "miniflare";
import { newestWorkerd } from "../../bench/runtime.ts";
import { UNLIMITED } from "../../bench/site.ts";
import { eventually, folderWith, Workbench } from "../../support/index.ts";
import { Run, type Plan, type Surroundings } from "./run.ts";
import { ownerOf } from "./site.ts";
import { faultyGateway, faultyTenant, type KvWatcher } from "./wrappers.ts";

export interface Failure {
  site: string;
  problem: string;
  trace: string[];
}

/** How often each thing happened. */
export type Tally = Record<string, number>;

/** `patienceSeconds` is how long KV may take to converge. */
export async function runWave(plans: Plan[], tally: Tally = {}, patienceSeconds?: number): Promise<Failure[]> {
  const [storage, runs, failures] = [folderWith(), new Map<string, Run>(), new Map<Run, Failure>()];
  const watcher: KvWatcher = (key) => runs.get(key.split("/")[0])!.kvFault();
  await using stack = new AsyncDisposableStack();
  stack.defer(() => rmSync(storage, { recursive: true }));
  const bench = stack.use(
    await Workbench.start({
      storage,
      adapt: (workers) => [
        { ...workers.public, ratelimits: UNLIMITED } as V4WorkerOptions,
        faultyGateway(workers.private),
        faultyTenant(workers.tenant, watcher),
      ],
    }),
  );
  const surroundings = await surroundingsOf(bench, tally);
  for (const run of plans.map((plan) => new Run(surroundings, plan))) runs.set(run.site.name, run);

  // Every site is made before the first kill, and checked after the last.
  for (const stage of [
    (run: Run) => run.prepare(),
    (run: Run) => run.act(),
    (run: Run) => run.check(patienceSeconds),
  ]) {
    const fail = (run: Run, { message }: Error): unknown =>
      failures.set(run, { site: run.site.name, problem: message, trace: run.trace });
    await Promise.all(
      [...runs.values()].map((run) => failures.has(run) || stage(run).catch((error) => fail(run, error))),
    );
  }
  return [...failures.values()];
}

async function surroundingsOf(bench: Workbench, tally: Tally): Promise<Surroundings> {
  let isRestarting = false;
  return {
    owner: await ownerOf(bench),
    count: (event) => void (tally[event] = (tally[event] ?? 0) + 1),
    async kill() {
      if (isRestarting) return false;
      isRestarting = true;
      const pid = newestWorkerd();
      assert.ok(pid > 0, "workerd's process can be found only on Linux");
      process.kill(pid, "SIGKILL");
      // Miniflare starts another on the same ports.
      await eventually(() => assert.ok(newestWorkerd() > 0 && newestWorkerd() !== pid));
      await bench.stack.runtime.ready;
      isRestarting = false;
      return true;
    },
    evict: (tenant) =>
      bench.evict(tenant).then(
        () => true,
        () => false,
      ),
    async refreshes(site) {
      const statement = (await bench.d1()).prepare(
        "SELECT generation - 1 AS refreshes FROM oauth_grants WHERE site = ?",
      );
      return (await statement.bind(site).first("refreshes")) as number;
    },
  };
}
