// `./x bench [--corpus DIR] [--judged DIR]... [--pages N]... [--chart FILE] [--json] [CASE...]`. docs/performance.md has the method.

import { existsSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { BUNDLES } from "./cases/bundles.ts";
import { EDITING } from "./cases/editing.ts";
import { FLOORS } from "./cases/floors.ts";
import { IMPORT } from "./cases/import.ts";
import { OPERATIONS } from "./cases/operations.ts";
import { PLUGINS } from "./cases/plugins.ts";
import { RELEVANCE } from "./cases/relevance.ts";
import { SCALE } from "./cases/scale.ts";
import { SPEED } from "./cases/speed.ts";
import { chart } from "./chart.ts";
import { Context, type Case, type NotedRow } from "./context.ts";
import type { Row } from "./measure.ts";
import { PRIVATE } from "./private/cases.ts";
import { TIME_UNIT } from "./runtime.ts";

const CASES: Case[] = [...SPEED, ...FLOORS, ...PRIVATE, ...EDITING, ...BUNDLES, ...RELEVANCE, ...SCALE, ...IMPORT, ...PLUGINS, ...OPERATIONS];

const { values: options, positionals: named } = parseArgs({
  allowPositionals: true,
  options: {
    corpus: { type: "string" },
    judged: { type: "string", multiple: true, default: [] },
    pages: { type: "string", multiple: true, default: ["250", "2500", "25000"] },
    chart: { type: "string" },
    json: { type: "boolean" },
  },
});

function refuse(message: string): never {
  console.error(`bench: ${message}`);
  process.exit(2);
}

function rounded(value: number | null): number | null {
  return value && Number(value.toPrecision(value < 1_000 ? 3 : 4));
}

function print(row: NotedRow, width: number): void {
  const [ours, peer, ratio] = [row.ours, row.peer, row.ratio].map(rounded);
  const against = peer === null ? "" : `against ${peer}`;
  const columns = [row.case.padEnd(width), `${ours}`.padStart(9), against.padEnd(16), row.unit.padEnd(12), ratio ? `${ratio}×` : (row.note ?? "")];
  console.log(options.json ? JSON.stringify({ ...row, ours, peer, ratio }) : columns.join(" ").trimEnd());
}

const known = CASES.map(({ name }) => name);
for (const name of named) if (!known.includes(name)) refuse(`there is no case ${name}. The cases: ${known.join(", ")}`);
for (const folder of [options.corpus ?? ".", ...options.judged]) if (!existsSync(folder)) refuse(`${folder} does not exist`);
if (named.includes("ndcg") && options.judged.length === 0) refuse("ndcg needs --judged DIR");
const sizes = options.pages.map(Number).toSorted((one, other) => one - other);
if (sizes.some((pages) => !(pages >= 250 && pages % 50 === 0))) refuse("--pages takes a multiple of 50, from 250 up");

const context = new Context(options.corpus, options.judged, sizes);
const rows: Row[] = [];
for (const { measure } of CASES.filter(({ name, isSlow }) => (named.length > 0 ? named.includes(name) : !isSlow))) {
  const measured = await measure(context);
  const width = Math.max(28, ...measured.map((row) => row.case.length));
  for (const row of measured) print(row, width);
  rows.push(...measured);
}
if (options.chart) {
  const compared = rows.filter(({ unit, ratio }) => unit === TIME_UNIT && ratio);
  writeFileSync(options.chart, chart("Times faster than the official TypeScript stack", compared));
}
