// The seeded fault runs. docs/reliability.md says what they do.

import { parseArgs } from "node:util";
import { runWave, type Tally } from "./support/wave.ts";

const RUNS_AT_ONCE = 50;

const { values } = parseArgs({
  options: { runs: { type: "string", default: "1000" }, seed: { type: "string", default: "1" } },
});
if (!/^[1-9]\d*$/.test(values.runs) || !/^\d+$/.test(values.seed))
  throw new Error("--runs and --seed take whole numbers");
const plans = Array.from({ length: Number(values.runs) }, (_, index) => ({ seed: Number(values.seed) + index }));

const tally: Tally = {};
let [runs, failed] = [0, 0];
while (plans.length > 0) {
  const wave = plans.splice(0, RUNS_AT_ONCE);
  const failures = await runWave(wave, tally);
  for (const { site, problem, trace } of failures) console.error(`${site}: ${problem}\n  ${trace.join(", ")}`);
  [runs, failed] = [runs + wave.length, failed + failures.length];
  console.error(`${runs} runs, ${failed} failed, ${process.uptime().toFixed()} s`);
}
console.log(JSON.stringify({ runs, failed, events: Object.fromEntries(Object.entries(tally).toSorted()) }, null, 2));
process.exitCode = failed === 0 ? 0 : 1;
