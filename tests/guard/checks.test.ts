import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/index.ts";
import { CHECKS } from "./checks.ts";

test("each listed check stands once in the source, so remove-checks.ts can remove it", () => {
  const count = ({ file, expression }: (typeof CHECKS)[0]) => readFileSync(join(ROOT, file), "utf8").split(expression).length - 1;
  assert.deepEqual(CHECKS.filter((check) => count(check) !== 1 || check.without === check.expression), []);
});
