// Syncing through a relay that loses replies, ends the command, or lets the site change between two calls.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { startPressgate } from "../support/command.ts";
import { Dev, filesIn, folderWith, pressgate, succeeds, write, type Finished } from "../support/index.ts";
import { Publisher } from "./publisher.ts";

const dir = folderWith({ "first.md": "---\ntitle: First\n---\nOld.\n" });
await succeeds(pressgate(["init", dir]));
const site = await Dev.start({ dir });
after(() => site.stop());

/** Is told of each call once the site has answered it, and says what becomes of the answer. */
type Meddler = (operation: string, call: any) => Promise<"lose" | "kill" | void>;

async function relayed(args: string[], meddle: Meddler): Promise<Finished> {
  await using relay = createServer(async (request, response) => {
    const [body, headers] = [await text(request), { authorization: request.headers.authorization!, "content-type": "application/json" }];
    const reply = await fetch(site.origin + request.url, { method: "POST", headers, body });
    const answer = await reply.text();
    const fate = await meddle(request.url!.split("/").at(-1)!, JSON.parse(body));
    if (fate === "kill") child.kill("SIGKILL");
    if (fate) response.destroy();
    else response.writeHead(reply.status).end(answer);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const env = { PRESSGATE_URL: url, PRESSGATE_TOKEN: site.announced.token, PRESSGATE_SITE: "default" };
  const { child, finished } = startPressgate(args, { env });
  return await finished;
}

async function exported(): Promise<Record<string, string>> {
  const folder = folderWith();
  await succeeds(site.deploy(["export", folder]));
  return filesIn(folder);
}

test("an import that is killed or cut off publishes nothing, and the next sends only the rest", async () => {
  write(dir, Object.fromEntries(Array.from({ length: 510 }, (_, n) => [`${n}.md`, `Note ${n}.\n`])));
  const sent: string[] = [];
  const importing = (fate?: "lose" | "kill"): Promise<Finished> =>
    relayed(["import", dir, "--publish"], async (operation, call) => {
      if (operation !== "import_pages") return;
      sent.push(...call.pages.map(({ path }: { path: string }) => path));
      return fate;
    });
  assert.equal((await importing("kill")).status, null);
  assert.match((await importing("lose")).stderr, /Run it again to send the rest/);
  assert.deepEqual(Object.keys(await exported()), ["first.md"]);

  assert.match(await succeeds(importing()), /^10 pages created.* 510 pages\./);
  assert.deepEqual([sent.length, new Set(sent).size, Object.keys(await exported()).length], [510, 510, 511]);
});

test("an export that is cut off leaves its folder as it was", async () => {
  const folder = folderWith();
  let batches = 0;
  const { status } = await relayed(["export", folder], async (operation) => {
    if (operation === "export_pages" && ++batches === 2) return "lose";
  });
  assert.deepEqual([status, filesIn(folder)], [1, {}]);
});

test("a publish during an export gives the later moment whole, and no page is read twice", async () => {
  const [folder, publisher, read] = [folderWith(), await Publisher.of(site), [] as number[]];
  const meddle: Meddler = async (operation, call) => {
    if (operation !== "export_pages" || read.push(call.versions.length) > 1) return;
    for (const [path, old] of [["first.md", "Old"], ["99.md", "Note"]]) {
      await publisher.replace(path, old, "New");
      await publisher.publish(path);
    }
  };
  await succeeds(relayed(["export", folder], meddle));
  assert.deepEqual(filesIn(folder), await exported());
  // The third batch was refused. Its 11 pages came again, with the one that had changed since it was read.
  assert.deepEqual(read, [250, 250, 11, 12]);
});
