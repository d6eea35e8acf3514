// What `pressgate dev` runs: `node main.ts PORT STATE_FOLDER`.
//
// It writes a line of JSON once the stack is up, and another for each link that it reads and accepts
// as the demo owner. It stops when its input closes, so it cannot outlive its parent.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { Browser } from "./browser.ts";
import { OWNER } from "./identity.ts";
import { keysIn } from "./keys.ts";
import { startStack } from "./stack.ts";

const [port, state] = process.argv.slice(2);
const providers = process.env.PRESSGATE_PROVIDERS;
const links = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const answer = (error: unknown = null): boolean => process.stdout.write(`${JSON.stringify(error && String(error))}\n`);

// The output carries answers alone. What libraries print goes to the log.
console.log = console.info = console.error;
// Miniflare ends workerd as this process exits.
process.stdin.on("close", () => process.exit());

const stack = await startStack({
  port: Number(port),
  keys: keysIn(join(state, "keys.json")),
  storage: join(state, "storage"),
  log: console.error,
  vars: { tenant: providers ? { PROVIDERS_DEFAULT: providers } : {} },
});
setInterval(() => stack.tick().catch(console.error), 60_000);
answer();

const browser = new Browser(OWNER);
for await (const link of links) await browser.allow(link).then(() => answer(), answer);
