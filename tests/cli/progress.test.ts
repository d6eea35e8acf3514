import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Dev, folderWith, pressgate, run, succeeds, write } from "../support/index.ts";

const dir = folderWith({ "first.md": "# First\n" });
await succeeds(pressgate(["init", dir]));
const site = await Dev.start({ dir });
after(() => site.stop());

function addPages(folder: string): string {
  write(join(dir, folder), Object.fromEntries(Array.from({ length: 30 }, (_, page) => [`${page}.md`, `# Page ${page}\n`])));
  return join(dir, folder);
}

/** All that the command writes to a terminal. Node cannot open one, and the tests have Python. */
async function onTerminal(...args: string[]): Promise<string> {
  const spawn = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const env = { PRESSGATE_HOME: await site.home(), TERM: "xterm" };
  const command = ["-c", spawn, process.env.PRESSGATE_BIN!, ...args];
  return succeeds(run(process.env.PRESSGATE_PYTHON ?? "python3", command, { env, input: "" }));
}

test("on a terminal, a long command shows its progress and wipes it before the result", async () => {
  const ERASE_LINE = "\x1b[2K";
  for (const [args, progress, result] of [
    [["import", addPages("shown")], /\d+\/30\b/, /^30 pages created/],
    [["export", folderWith(), "--drafts"], /\d+\/31\b/, /^31 files written/],
    [["backup", join(folderWith(), "site.jsonl")], /\d+ records/, /^Wrote \d+ records/],
  ] as const) {
    const frames = (await onTerminal(...args)).split(ERASE_LINE);
    assert.match(frames.pop()!, result);
    assert.match(frames.join(), progress);
  }
});

test("a log gets no progress", async () => {
  const { status, stdout, stderr } = await site.deploy(["import", addPages("logged")]);
  assert.deepEqual([status, stderr, stdout.split("\n").length], [0, "", 2]);
});
