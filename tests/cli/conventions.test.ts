// What every command has in common. The commands are found from the help, so a new one cannot miss this.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, pressgate, run, succeeds } from "../support/index.ts";

async function helpBelow(command: string[]): Promise<[string, string][]> {
  const help = await succeeds(pressgate([...command, "-h"]));
  const names = [...(/^Commands:\n([^]*?)\n\n/m.exec(help)?.[1] ?? "").matchAll(/^ {2}(?!help)(\S+)/gm)];
  if (names.length === 0) return [[command.join(" "), help]];
  return (await Promise.all(names.map(([, name]) => helpBelow([...command, name])))).flat();
}

const commands = await helpBelow([]);

test("every command and argument says what it is for", () => {
  assert.ok(commands.some(([name]) => name === "token create"));
  for (const [name, help] of commands) {
    assert.match(help, /^[A-Z].*\n\nUsage: pressgate /, name);
    assert.doesNotMatch(help, /^ +(<\w+>|\[\w+\]|--[\w-]+( <\w+>)?) *(\[(env|default|possible).*)?\n(?! {10})/m, name);
  }
});

test("every command that has a result takes --json", () => {
  const without = commands.filter(([, help]) => !help.includes("--json")).map(([name]) => name);
  assert.deepEqual(without.toSorted(), ["completions", "mcp"]);
});

test("a wrong argument is status 2 and a failure 1, and neither prints a result", async () => {
  const wrong = [[], ["nothing"], ...commands.map(([name]) => [...name.split(" "), "--nothing"])];
  const failing = [["site", "list", "--json"], ["logout"], ["dev", join(folderWith(), "nothing")]];
  for (const args of [...wrong, ...failing]) {
    const { status, stdout, stderr } = await pressgate(args);
    assert.deepEqual([status, stdout, stderr !== ""], [wrong.includes(args) ? 2 : 1, "", true], args.join(" "));
  }
  assert.match(await succeeds(pressgate(["--version"])), /^pressgate \d+\.\d+\.\d+\n$/);
});

test("bash completes commands, options and their values", async () => {
  const script = await succeeds(pressgate(["completions", "bash"]));
  const complete = (...words: string[]): Promise<string> => {
    const typed = `COMP_WORDS=(pressgate "$@"); COMP_CWORD=$#; _pressgate pressgate "\${@: -1}" "\${COMP_WORDS[$# - 1]}"`;
    return succeeds(run("bash", ["-s", "--", ...words], { input: `${script}\n${typed}; echo "\${COMPREPLY[*]}"` }));
  };
  assert.equal(await complete("dep"), "deploy\n");
  assert.equal(await complete("deploy", "--dr"), "--dry-run\n");
  assert.equal(await complete("mcp", "--as", "pub"), "publisher\n");
});
