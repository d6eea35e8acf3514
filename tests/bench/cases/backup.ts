// Backing up a site and restoring it into another tenant, at two sizes. These have no peer.

import { statSync } from "node:fs";
import { join } from "node:path";
import { confirm, eventually, folderWith, succeeds, Workbench } from "../../support/index.ts";
import type { Case } from "../context.ts";
import { madeUpSite } from "../made-up.ts";
import { alone, timeOf, type Row } from "../measure.ts";
import { wasmMegabytes, withMeters } from "../memory.ts";
import { newestWorkerd, TIME_UNIT } from "../runtime.ts";
import { settled } from "../site.ts";

async function measure(pages: number): Promise<Row[]> {
  const file = join(folderWith(), "site.jsonl");
  const backup = async (): Promise<number> => {
    await using bench = await Workbench.start();
    const pid = newestWorkerd();
    await bench.addSite("default", madeUpSite(pages));
    await settled(bench);
    // Indexing the drafts must not be counted with the backup.
    const viewer = await bench.signIn("viewer");
    await eventually(() => viewer.search("anything"), 600);
    return await timeOf(pid, () => succeeds(bench.cli(["backup", file])));
  };
  const rows = [alone(`backup-${pages}`, await backup(), TIME_UNIT), alone(`backup-${pages}-file`, statSync(file).size / 1e6, "MB")];

  await using bench = await Workbench.start({ adapt: withMeters });
  await succeeds(bench.cli(["site", "create", "default"]));
  const start = performance.now();
  const onLink = async (url: string): Promise<void> => {
    rows.push(alone(`restore-${pages}-send`, performance.now() - start, "ms"));
    await confirm(url, "owner");
    rows.push(alone(`restore-${pages}-confirmed`, performance.now() - start, "ms"));
  };
  await succeeds(bench.cli(["restore", file], { onLink }));
  return [...rows, alone(`restore-${pages}-tenant-wasm`, wasmMegabytes(bench.logs, "tenant"), "MB")];
}

export const BACKUP: Case[] = [
  { name: "backup-scale", isSlow: true, measure: async () => [...(await measure(2_500)), ...(await measure(25_000))] },
];
