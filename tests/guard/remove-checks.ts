// Removes each check in turn, and fails unless some Rust test then does. Arguments pick checks by part of their name.
//
// A copy of the source is built once, with a switch at every check.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { folderWith, ROOT } from "../support/index.ts";
import { CHECKS, type Check } from "./checks.ts";

const SWITCH = "REMOVED_CHECK";

interface Suite {
  target: { name: string };
  executable: string;
  manifest_path: string;
}

function copyWithSwitches(): string {
  const copy = folderWith();
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT, encoding: "utf8" });
  for (const file of files.split("\0").filter(Boolean)) cpSync(join(ROOT, file), join(copy, file));
  for (const { name, file, expression, without } of CHECKS) {
    const source = readFileSync(join(ROOT, file), "utf8");
    if (source.split(expression).length !== 2) throw new Error(`${file} does not have \`${expression}\` once`);
    const isRemoved = `std::env::var("${SWITCH}").is_ok_and(|name| name == ${JSON.stringify(name)})`;
    const switched = `std::convert::identity(if ${isRemoved} { ${without} } else { ${expression} })${expression.endsWith(";") ? ";" : ""}`;
    // The last place is the original, if an earlier switch has repeated it.
    const text = readFileSync(join(copy, file), "utf8");
    const at = text.lastIndexOf(expression);
    writeFileSync(join(copy, file), text.slice(0, at) + switched + text.slice(at + expression.length));
  }
  return copy;
}

function build(copy: string): Suite[] {
  // A folder of its own, so that no ordinary build can pick up a switch.
  const args = ["test", "--workspace", "--lib", "--test=tenant", "--no-run", "--message-format=json-render-diagnostics"];
  const output = execFileSync("cargo", [...args, "--target-dir", join(ROOT, "target/without-checks")], { cwd: copy, encoding: "utf8", maxBuffer: 2 ** 26, stdio: ["ignore", "pipe", "inherit"] });
  return output.trim().split("\n").map((line) => JSON.parse(line)).filter((artifact) => artifact.executable && artifact.profile.test);
}

async function firstFailure(suite: Suite, removed: string): Promise<string | undefined> {
  const options = { cwd: dirname(suite.manifest_path), env: { ...process.env, [SWITCH]: removed } };
  const tests = spawn(suite.executable, { ...options, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(tests, "exit");
  for await (const line of createInterface(tests.stdout)) {
    const failed = /^test (\S+) \.\.\. FAILED/.exec(line);
    if (!failed) continue;
    tests.kill();
    return failed[1];
  }
  if ((await exited)[0] !== 0) throw new Error(`${suite.target.name} ended without a result`);
  return undefined;
}

const suites = build(copyWithSwitches());
const suiteOf = ({ file }: Check): Suite => suites.find(({ target }) => target.name === (file.startsWith("private-worker/") ? "private_worker" : "tenant"))!;
const wanted = process.argv.slice(2);
const checks = CHECKS.filter(({ name }) => wanted.length === 0 || wanted.some((part) => name.includes(part)));

for (const suite of new Set(checks.map(suiteOf))) {
  const failure = await firstFailure(suite, "");
  if (failure) throw new Error(`${failure} fails with every check in place`);
}
let noticed = 0;
for (const check of checks) {
  const failure = await firstFailure(suiteOf(check), check.name);
  if (failure) noticed++;
  console.log(`${check.name.padEnd(45)} ${failure ?? "NO TEST FAILS"}`);
}
console.log(`${noticed} of ${checks.length} removals make a test fail`);
process.exitCode = noticed === checks.length && noticed > 0 ? 0 : 1;
