// The npm package, made of what is built, and installed where no checkout is.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Agent, Dev, folderWith, pressgate, ROOT, run, succeeds } from "../support/index.ts";
import { Cloudflare } from "../deploy/support/cloudflare.ts";

test("the installed command starts a site, serves it and can deploy it, from its own files", async () => {
  const [prefix, dir] = [folderWith(), folderWith()];
  const env = { PRESSGATE_BIN: process.env.PRESSGATE_BIN! };
  const tarball = (await succeeds(run(join(ROOT, "x"), ["pack", folderWith()], { env }))).trim();
  // From a git URL npm packs the checkout itself, where ignore files have a say.
  const listing = await succeeds(run("npm", ["pack", "--dry-run", "--ignore-scripts", "--json"]));
  assert.equal(listing.match(/-worker\/build\/index/g)?.length, 6);

  await succeeds(run("npm", ["install", "--global", "--prefix", prefix, "--prefer-offline", "--no-audit", tarball]));
  process.env.PRESSGATE_BIN = join(prefix, "bin/pressgate");
  const installed = join(prefix, "lib/node_modules/pressgate");
  const { version, os } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  assert.deepEqual([await succeeds(pressgate(["--version"])), os], [`pressgate ${version}\n`, [process.platform]]);

  await succeeds(pressgate(["init", dir, "--template", "blog"]));
  await using site = await Dev.start({ dir });
  assert.equal((await (await site.anonymous()).search("blight"))[0].title, "Growing tomatoes outdoors");
  const commands = await succeeds(run("ps", ["-A", "-ww", "-o", "args="]));
  assert.ok(commands.includes(join(installed, "cli/dist/main.js")) && commands.includes(`${installed}/node_modules/`));

  await using editor = await Agent.launch([dir, "--state", site.state], { era: "legacy" });
  assert.equal((await editor.search("garlic"))[0].title, "Planting garlic");

  await using cloudflare = await Cloudflare.start();
  await succeeds(cloudflare.run(["public"]));
  const uploaded = [...cloudflare.script("pressgate-public").modules.values()];
  assert.ok(uploaded.some((it) => it.equals(readFileSync(join(installed, "public-worker/build/index_bg.wasm")))));
});
