// Importing and publishing the corpus, and ten times as much: whether time and memory keep in step. It has no peer.

import { readFileSync } from "node:fs";
import { startPressgate } from "../../support/command.ts";
import { eventually, filesIn, succeeds, Workbench, write } from "../../support/index.ts";
import type { Case } from "../context.ts";
import { alone, type Row } from "../measure.ts";
import { wasmMegabytes, withMeters } from "../memory.ts";
import { microseconds, newestWorkerd, TIME_UNIT } from "../runtime.ts";
import { settled, withPolicy } from "../site.ts";

const MARKDOWN = /\.mdx?$/;

async function multiplied(corpus: string, times: number): Promise<string> {
  const folder = await withPolicy(corpus);
  const pages = Object.entries(filesIn(folder)).filter(([path]) => MARKDOWN.test(path));
  for (let copy = 1; copy < times; copy++) {
    write(folder, Object.fromEntries(pages.map(([path, text]) => [path.replace(MARKDOWN, `-${copy}$&`), text])));
  }
  return folder;
}

/** Runs the CLI, and gives its CPU time and peak memory as they last were before it ended. Linux only. */
async function watched(args: string[], env: Record<string, string>): Promise<{ time: number; megabytes: number }> {
  const { child, finished } = startPressgate(args, { env });
  const used = { time: 0, megabytes: 0 };
  const read = (file: string): string => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
  const watch = setInterval(() => {
    const peak = child.exitCode === null && /VmHWM:\s*(\d+)/.exec(read("status"));
    // Its first thread does all the work. The others only look up a host, and may be gone at any moment.
    if (peak) Object.assign(used, { time: Number.parseInt(read("schedstat")) / 1000, megabytes: (Number(peak[1]) * 1024) / 1e6 });
  }, 10);
  await succeeds(finished).finally(() => clearInterval(watch));
  return used;
}

async function importing(corpus: string, times: number): Promise<Row[]> {
  const folder = await multiplied(corpus, times);
  await using bench = await Workbench.start({ adapt: withMeters });
  const pid = newestWorkerd();
  const asOwner = (...args: string[]): Promise<string> => succeeds(bench.cli(args));
  await asOwner("site", "create", "default");
  await asOwner("site", "apply", folder);
  await asOwner("member", "set", "viewer@example.com", "viewer");
  const token = (await asOwner("token", "create", "ci", "--publish")).trim();
  const viewer = await bench.signIn("viewer");

  const [startedAt, spentBefore] = [performance.now(), microseconds(pid)];
  const seconds = (): number => (performance.now() - startedAt) / 1000;
  const cli = await watched(["import", folder, "--publish"], { PRESSGATE_URL: bench.origin, PRESSGATE_TOKEN: token });
  const imported = seconds();
  await settled(bench);
  const searchable = seconds();
  // This answers once every draft is indexed, so no work that the import caused goes uncounted.
  await eventually(() => viewer.search("import"), 600);
  return [
    alone(`import-${times}x`, imported, "s elapsed"),
    alone(`import-${times}x-searchable`, searchable, "s elapsed"),
    alone(`import-${times}x-workers`, microseconds(pid) - spentBefore, TIME_UNIT),
    alone(`import-${times}x-cli`, cli.time, TIME_UNIT),
    alone(`import-${times}x-cli-memory`, cli.megabytes, "MB"),
    alone(`import-${times}x-tenant-wasm`, wasmMegabytes(bench.logs, "tenant"), "MB"),
  ];
}

export const IMPORT: Case[] = [
  { name: "import-scale", isSlow: true, measure: async ({ corpus }) => [...(await importing(corpus, 1)), ...(await importing(corpus, 10))] },
];
