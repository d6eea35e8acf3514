// `./x bench [--corpus DIR] [--judged DIR]... [--chart FILE] [--json] [CASE...]`. docs/performance.md has the method.

import { existsSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { BACKUP } from "./cases/backup.ts";
import { CONSOLE } from "./cases/console.ts";
import { EDITING } from "./cases/editing.ts";
import { IMPORT } from "./cases/import.ts";
import { PLUGINS } from "./cases/plugins.ts";
import { RELEVANCE } from "./cases/relevance.ts";
import { SCALE } from "./cases/scale.ts";
import { SPEED } from "./cases/speed.ts";
import { chart } from "./chart.ts";
import { Context, type Case } from "./context.ts";
import type { Row } from "./measure.ts";
import { PRIVATE } from "./private/cases.ts";
import { TIME_UNIT } from "./runtime.ts";

const CASES: Case[] = [...SPEED, ...PRIVATE, ...EDITING, ...CONSOLE, ...RELEVANCE, ...SCALE, ...IMPORT, ...BACKUP, ...PLUGINS];

const { values: options, positionals: named } = parseArgs({
  allowPositionals: true,
  options: {
    corpus: { type: "string" },
    judged: { type: "string", multiple: true, default: [] },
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

function print(row: Row): void {
  const [ours, peer, ratio] = [row.ours, row.peer, row.ratio].map(rounded);
  const against = peer === null ? "" : `against ${peer}`;
  const columns = [row.case.padEnd(28), `${ours}`.padStart(9), against.padEnd(16), row.unit.padEnd(12), ratio ? `${ratio}×` : ""];
  console.log(options.json ? JSON.stringify({ ...row, ours, peer, ratio }) : columns.join(" ").trimEnd());
}

const known = CASES.map(({ name }) => name);
for (const name of named) if (!known.includes(name)) refuse(`there is no case ${name}. The cases: ${known.join(", ")}`);
for (const folder of [options.corpus ?? ".", ...options.judged]) if (!existsSync(folder)) refuse(`${folder} does not exist`);
if (named.includes("ndcg") && options.judged.length === 0) refuse("ndcg needs --judged DIR");

const context = new Context(options.corpus, options.judged);
const rows: Row[] = [];
for (const { measure } of CASES.filter(({ name, isSlow }) => (named.length > 0 ? named.includes(name) : !isSlow))) {
  const measured = await measure(context);
  measured.forEach(print);
  rows.push(...measured);
}
if (options.chart) {
  const compared = rows.filter(({ unit, ratio }) => unit === TIME_UNIT && ratio);
  writeFileSync(options.chart, chart("Times faster than the official TypeScript stack", compared));
}
