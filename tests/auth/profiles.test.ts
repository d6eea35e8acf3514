// One contract for both deployment profiles, on two tenants of two sites each.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import {
  browserOf,
  confirm,
  eventually,
  folderWith,
  STARTER_SITE,
  succeeds,
  Workbench,
  write,
  Agent,
} from "../support/index.ts";
import { isolated, selfHosted } from "./support/adapt.ts";
import { Admin, callTool, codeOf, post, rpc, type Answer } from "./support/calls.ts";

const SITES = { "acme-blog": "acme", "acme-docs": "acme", "zenith-blog": "zenith", "zenith-docs": "zenith" } as const;
type Site = keyof typeof SITES;
const NAMES = Object.keys(SITES) as Site[];
const PAIRS = NAMES.flatMap((from) => NAMES.filter((to) => to !== from).map((to) => [from, to]));

const PROFILES = {
  "self-hosted": selfHosted,
  isolated: isolated({ acme: "acme", zenith: "zenith", misdeployed: "acme" }),
};

/** A word that only this site has. */
const markerOf = (site: Site): string => `marker${site.replace("-", "")}`;
const ownerOf = (site: Site) => `${SITES[site]}@example.com` as const;

for (const [profile, adapt] of Object.entries(PROFILES)) {
  describe(`the ${profile} profile`, () => {
    let bench: Workbench;
    let firstOwner: Admin;
    const sites = {} as Record<Site, { url: string; token: string; admin: Admin; page: string }>;
    const call = (site: Site, name: string, args: object): Promise<Answer> =>
      callTool(sites[site].url, sites[site].token, name, args);
    const result = async (site: Site, name: string, args: object) =>
      (await call(site, name, args)).body.result.structuredContent;

    async function addSite(site: Site): Promise<void> {
      await firstOwner.do("/sites", { name: site, tenant: SITES[site] });
      await firstOwner.do(`/tenants/${SITES[site]}`, { ready: true });
      const folder = folderWith();
      cpSync(`${STARTER_SITE}/pressgate.toml`, `${folder}/pressgate.toml`);
      for (const n of [1, 2])
        write(folder, { [`${site}-${n}.md`]: `---\ntitle: Page ${n}\n---\ncommon ${markerOf(site)}\n` });
      await succeeds(bench.cli(["site", "apply", folder, "--site", site]));
      await succeeds(bench.cli(["import", folder, "--site", site]));
      await firstOwner.setRole(site, ownerOf(site), "owner");

      const path = `/sites/${site}/mcp`;
      const token = (await bench.tokens(ownerOf(site), path)).access_token;
      sites[site] = { url: bench.origin + path, token, admin: await Admin.logIn(bench, ownerOf(site)), page: "" };
      sites[site].page = (await result(site, "search", { query: "common" })).results[0].id;
    }

    before(async () => {
      bench = await Workbench.start({ adapt });
      firstOwner = await Admin.logIn(bench);
      await Promise.all(NAMES.map(addSite));
    });
    after(() => bench.stop());

    test("an edit that a person confirms goes live on its own site alone", async () => {
      const { page: id } = sites["acme-blog"];
      const { version } = await result("acme-blog", "edit_content", {
        id,
        expected_version: 1,
        set: { title: "Zeppelins" },
      });
      await confirm(
        (await result("acme-blog", "publish_content", { items: [{ id, version }] })).confirm_url,
        ownerOf("acme-blog"),
      );
      const hitsOn = async (site: Site) =>
        (await Agent.connect(`${bench.publicOrigin}/sites/${site}/mcp`)).search("zeppelins");
      await eventually(async () => assert.equal((await hitsOn("acme-blog"))[0]?.id, id), 20);
      for (const site of NAMES.slice(1))
        assert.deepEqual((await result(site, "search", { query: "zeppelins" })).results, []);
    });

    test("each tool call makes one D1 query and one tenant call", async () => {
      const { url, token, page } = sites["acme-docs"];
      const { tools } = (await rpc(url, token, "tools/list")).body.result;
      const calls = [
        ["fetch", { id: page }],
        ["no_such_tool", {}],
        ...tools.map(({ name }: { name: string }) => [name, {}]),
      ];
      assert.ok(tools.length > 0);
      for (const [name, args] of calls) {
        const { headers } = await call("acme-docs", name, args);
        assert.deepEqual(JSON.parse(headers.get("observed")!), { queries: 1, tenantCalls: 1 }, name);
      }
    });

    test("no token reaches another site", async () => {
      const deployTokens = Object.fromEntries(
        await Promise.all(NAMES.map(async (site) => [site, await sites[site].admin.deployToken(site)])),
      );
      const compare = (from: Site, to: Site) =>
        post(`${bench.origin}/admin/sites/${to}/commands/compare_import`, deployTokens[from], { files: [] });
      for (const site of NAMES) {
        assert.equal((await compare(site, site)).status, 200);
        assert.equal((await rpc(sites[site].url, deployTokens[site], "ping")).status, 401);
      }
      for (const [from, to] of PAIRS) {
        assert.equal((await rpc(sites[to].url, sites[from].token, "ping")).status, 401);
        assert.equal((await compare(from, to)).status, 403);
        const byLogin = await sites[from].admin.post(`/sites/${to}/commands/read_audit`);
        assert.equal(byLogin.status, SITES[from] === SITES[to] ? 200 : 403);
      }
    });

    test("no argument or id reaches another site", async () => {
      for (const [from, to] of PAIRS) {
        const [id, query] = [sites[to].page, markerOf(to)];
        assert.deepEqual((await result(from, "search", { query })).results, []);
        for (const extra of [{ site: to }, { tenant: SITES[to] }]) {
          assert.equal(codeOf(await call(from, "search", { query, ...extra })), "INVALID_ARGUMENT");
        }
        assert.equal(codeOf(await call(from, "fetch", { id })), "NOT_FOUND");
        assert.equal(
          codeOf(await call(from, "edit_content", { id, expected_version: 1, set: { title: "Mine" } })),
          "NOT_FOUND",
        );
        assert.equal(codeOf(await call(from, "publish_content", { items: [{ id, version: 1 }] })), "NOT_FOUND");
      }
    });

    test("no cursor reaches another site", async () => {
      const page = { query: "common", limit: 1 };
      for (const [from, to] of PAIRS) {
        const cursor = (await result(to, "search", page)).next_cursor;
        const shownOn = async (site: Site) => JSON.stringify((await call(site, "search", { ...page, cursor })).body);
        assert.ok((await shownOn(to)).includes(markerOf(to)));
        assert.ok(!(await shownOn(from)).includes(markerOf(to)));
      }
    });

    test("no request can be seen or decided from another site", async () => {
      const { page: id, admin } = sites["zenith-docs"];
      const { confirm_url, request_id } = await result("zenith-docs", "publish_content", {
        items: [{ id, version: 1 }],
      });
      assert.equal((await browserOf(ownerOf("acme-blog")).open(confirm_url)).status, 403);

      const browser = browserOf(ownerOf("zenith-docs"));
      const page = await browser.open(confirm_url);
      const elsewhere = confirm_url.replace("zenith-docs", "zenith-blog");
      assert.equal((await browser.open(elsewhere)).status, 404);
      page.document.querySelector("main form")!.setAttribute("action", elsewhere);
      assert.equal((await browser.submit(page)).status, 404);
      assert.equal((await admin.do("/sites/zenith-docs/commands/get_request", { request_id })).status, "pending");
    });

    test("neither tenant can claim the other's site name, or add a site to it", async () => {
      for (const [from, to] of PAIRS.filter((pair) => SITES[pair[0]] !== SITES[pair[1]])) {
        assert.equal((await sites[from].admin.post("/sites", { name: to, tenant: SITES[from] })).status, 409);
        assert.equal((await sites[from].admin.post("/sites", { name: "new", tenant: SITES[to] })).status, 403);
      }
    });

    test("a demotion refuses the next call, is audited, and cancels what the person had asked for", async () => {
      const { url, admin, page: id } = sites["zenith-blog"];
      await admin.setRole("zenith-blog", "publisher@example.com", "publisher");
      const { access_token } = await bench.tokens("publisher", "/sites/zenith-blog/mcp");
      const publish = (): Promise<Answer> =>
        callTool(url, access_token, "publish_content", { items: [{ id, version: 1 }] });
      const { request_id } = (await publish()).body.result.structuredContent;

      await admin.setRole("zenith-blog", "publisher@example.com", "editor");
      assert.equal(codeOf(await publish()), "FORBIDDEN");
      assert.equal((await admin.do("/sites/zenith-blog/commands/get_request", { request_id })).status, "cancelled");
      const [entry] = (
        await admin.do("/sites/zenith-blog/commands/read_audit", { actor: "publisher@example.com", refused: true })
      ).entries;
      assert.deepEqual([entry.operation, entry.refused], ["publish_content", "FORBIDDEN"]);
    });

    test("a tenant that is not ready is unavailable, and the others are served", async () => {
      await firstOwner.do("/tenants/acme", { ready: false });
      const refused = await call("acme-blog", "search", { query: "common" });
      assert.deepEqual([codeOf(refused), JSON.parse(refused.headers.get("observed")!).tenantCalls], ["UNAVAILABLE", 0]);
      assert.equal(codeOf(await call("zenith-blog", "search", { query: "common" })), "ok");
      await firstOwner.do("/tenants/acme", { ready: true });
    });

    if (profile === "isolated") {
      test("a tenant whose Worker is new, missing or pinned to another tenant gets no fallback", async () => {
        for (const [name, code] of Object.entries({ missing: "UNAVAILABLE", misdeployed: "UNAVAILABLE" })) {
          await firstOwner.do("/sites", { name });
          const describeSite = async () => (await firstOwner.post(`/sites/${name}/commands/describe_site`)).body;
          assert.match((await describeSite()).message, /is not ready/);
          await firstOwner.do(`/tenants/${name}`, { ready: true });
          assert.equal((await describeSite()).code, code);
        }
        await eventually(() => assert.match(bench.logs.join(), /"cause":"the grant is for another tenant"/));
      });
    }
  });
}
