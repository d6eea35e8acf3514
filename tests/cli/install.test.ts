// The npm package, made of what is built, and run from where no checkout is.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Agent, Dev, folderWith, pressgate, ROOT, run, succeeds } from "../support/index.ts";
import { Cloudflare } from "../deploy/support/cloudflare.ts";

const env = { PRESSGATE_BIN: process.env.PRESSGATE_BIN! };
const tarball = (await succeeds(run(join(ROOT, "x"), ["pack", folderWith()], { env }))).trim();

// As npm lays it out. Only its declared dependencies are there, and they are linked so that no registry is needed.
const modules = join(folderWith(), "node_modules");
const installed = join(modules, "pressgate");
mkdirSync(installed, { recursive: true });
await succeeds(run("tar", ["-xzf", tarball, "-C", installed, "--strip-components=1"]));
const manifest = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
for (const name of Object.keys(manifest.dependencies))
  symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
process.env.PRESSGATE_BIN = join(modules, ".pressgate");
symlinkSync(join(installed, manifest.bin.pressgate), process.env.PRESSGATE_BIN);

test("the package has the command's version, names its platform, and runs no script", async () => {
  assert.equal(await succeeds(pressgate(["--version"])), `pressgate ${manifest.version}\n`);
  assert.deepEqual([manifest.os, manifest.cpu, manifest.scripts], [[process.platform], [process.arch], undefined]);
});

test("packed from the checkout itself, as for a git URL, it still has the Workers", async () => {
  const listing = await succeeds(run("npm", ["pack", "--dry-run", "--ignore-scripts", "--json"]));
  assert.equal(listing.match(/-worker\/build\/index/g)?.length, 6);
});

test("the installed command starts a site, serves it and can deploy it, from its own files", async () => {
  const dir = folderWith();
  await succeeds(pressgate(["init", dir, "--template", "blog"]));
  await using site = await Dev.start({ dir });
  assert.equal((await (await site.anonymous()).search("blight"))[0].title, "Growing tomatoes outdoors");
  const commands = await succeeds(run("ps", ["-A", "-ww", "-o", "args="]));
  assert.ok(commands.includes(join(installed, "cli/dist/main.js")));

  await using editor = await Agent.launch([dir, "--state", site.state], { era: "legacy" });
  assert.equal((await editor.search("garlic"))[0].title, "Planting garlic");

  await using cloudflare = await Cloudflare.start();
  await succeeds(cloudflare.run(["public"]));
  const uploaded = [...cloudflare.script("pressgate-public").modules.values()];
  assert.ok(uploaded.some((it) => it.equals(readFileSync(join(installed, "public-worker/build/index_bg.wasm")))));
});
