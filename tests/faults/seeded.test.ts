// A few of the seeded fault runs, and proof that their checks can fail.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runWave, type Tally } from "./support/wave.ts";

const skip = process.platform !== "linux" && "workerd's process is found through /proc";

test("twenty runs lose nothing, repeat nothing and converge", { skip }, async () => {
  const tally: Tally = {};
  assert.deepEqual(
    await runWave(
      Array.from({ length: 20 }, (_, index) => ({ seed: index + 1 })),
      tally,
    ),
    [],
  );
  const faults = ["D1 fail", "D1 delay", "call fail", "call delay", "Object abort", "KV fail", "KV delay"];
  const events = faults.flatMap((fault) => [`${fault} before`, `${fault} after`]);
  events.push("workerd killed", "Object evicted", "unacknowledged, change made", "acknowledged confirm");
  assert.deepEqual(
    events.filter((event) => !tally[event]),
    [],
  );
});

test("the checks notice each sabotage", async () => {
  const noticed = {
    "dropped-edit": /^after edit_content \(ok\) the site has/,
    "repeated-edit": /^after edit_content \(\w+\) the site has/,
    "half-a-plan": /^after apply_plan \(\w+\) the site has/,
    "ignored-outage": /was allowed while D1 was unreachable/,
    "dropped-kv-write": /^KV has not converged/,
  };
  const failures = await runWave(
    Object.keys(noticed).map((sabotage) => ({ seed: 19, sabotage })),
    {},
    2,
  );
  for (const [sabotage, problem] of Object.entries(noticed)) {
    assert.match(
      failures.find(({ site }) => site === `${sabotage}-19`)?.problem ?? `${sabotage} went unnoticed`,
      problem,
    );
  }
});
