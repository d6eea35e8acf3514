// Each Worker's size and start-up time, against Cloudflare's limits. These have no peer.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { WorkerName } from "../../../cli/stack/workers.ts";
import { ROOT } from "../../support/index.ts";
import type { Case, NotedRow } from "../context.ts";
import { alone, timeToListen } from "../measure.ts";
import { TIME_UNIT } from "../runtime.ts";

// From developers.cloudflare.com/workers/platform/limits, where both plans have the same. The gzipped size has none.
const MOST_MEBIBYTES = 63.9;
const MOST_START_UP_MICROSECONDS = 1_000_000;

function against(limit: number, row: NotedRow): NotedRow {
  return { ...row, note: `${((100 * row.ours) / limit).toFixed(1)}% of the limit` };
}

async function measure(): Promise<NotedRow[]> {
  const runtimeAlone = await timeToListen();
  const rows: NotedRow[] = [];
  for (const name of ["public", "private", "tenant"] satisfies WorkerName[]) {
    const folder = join(ROOT, `${name}-worker/build`);
    const modules = readdirSync(folder).filter((file) => /\.(js|wasm)$/.test(file));
    const bundle = Buffer.concat(modules.map((file) => readFileSync(join(folder, file))));
    rows.push(
      against(MOST_MEBIBYTES, alone(`bundle-${name}`, bundle.length / 2 ** 20, "MiB")),
      alone(`bundle-${name}-gzip`, gzipSync(bundle).length / 2 ** 20, "MiB"),
      against(MOST_START_UP_MICROSECONDS, alone(`start-up-${name}`, (await timeToListen(folder)) - runtimeAlone, TIME_UNIT)),
    );
  }
  return rows;
}

export const BUNDLES: Case[] = [{ name: "bundles", measure }];
