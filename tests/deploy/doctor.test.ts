// `pressgate doctor`, on real gateways, and through a proxy that gets in the way as a zone's settings can.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request as forward, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";
import { newKeys } from "../../cli/stack/keys.ts";
import { loopback } from "../../cli/stack/stack.ts";
import { eventually, freePorts, pressgate, succeeds, Workbench, type Finished } from "../support/index.ts";

type Rule = (request: IncomingMessage) => [status: number, headers?: OutgoingHttpHeaders, body?: string] | false;

const bench = await Workbench.start();
after(() => bench.stop());

/** What did not pass, as `check: problem | fix`. */
function faults({ stdout, status }: Finished): string {
  const findings: Record<string, string>[] = JSON.parse(stdout);
  assert.equal(status, findings.some((finding) => finding.status === "failed") ? 1 : 0);
  const faulty = findings.filter((finding) => finding.status !== "ok");
  return faulty.map(({ check, detail, fix }) => `${check}: ${detail} | ${fix}`).join("\n");
}

const doctor = async (...args: string[]): Promise<string> => faults(await pressgate(["doctor", "--json", ...args]));

/** Examines a gateway through a proxy, which itself answers the requests that its rule picks. */
async function behind(port: number, rule: Rule): Promise<string> {
  await using proxy = createServer((request, response) => {
    const [status, ours, body = "<h1>No</h1>"] = rule(request) || [];
    if (status) return void request.resume().on("end", () => response.writeHead(status, ours).end(body));
    const { method, url: path, headers } = request;
    const onward = forward({ host: "127.0.0.1", port, method, path, headers });
    request
      .pipe(onward)
      .on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode!, answer.headers)));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return await doctor(loopback((proxy.address() as AddressInfo).port));
}

test("a new installation is led to a healthy one, a step at a time", async () => {
  const both = [bench.origin, bench.publicMcp];
  assert.match(
    await doctor(...both),
    /^tenants: .*Run `pressgate login http.*\nsite: .*`pressgate site create default`/,
  );
  assert.match(faults(await bench.cli(["doctor", "--json", bench.origin])), /^tenants: you belong to no such site/);
  await bench.addSite();
  await eventually(async () => assert.equal(faults(await bench.cli(["doctor", "--json", ...both])), ""));
  assert.match(await succeeds(bench.cli(["doctor", ...both])), /^ {2}ok +tenants: signed calls reach default$/m);
  assert.match(await doctor(`${bench.publicOrigin}/sites/other/mcp`), /`pressgate site create other`/);
});

test("whatever answers in front of the Worker is named, with its fix", async () => {
  const access: ReturnType<Rule> = [302, { location: "https://team.invalid/cdn-cgi/access/login/edit" }];
  const cases: [Rule, RegExp][] = [
    [({ headers }) => /Claude/.test(headers["user-agent"]!) && [403], /^AI bots: .*: Claude-User \| .*Block AI bots/],
    [() => [403, { "cf-mitigated": "challenge" }], /^health: .*from a firewall \| .*Bot Fight Mode/],
    [({ method }) => method === "POST" && access, /^MCP: POST \/mcp .*Cloudflare Access \| .*Bypass/],
    [({ method }) => method === "OPTIONS" && [405], /^web clients: /],
    [() => [301, { location: "https://www.example.com/" }], /a redirect to https:\/\/www\.example\.com/],
    [() => [200], /not as Pressgate does \| Give a gateway's URL/],
    [() => [200, {}, '{"status": "ok"}'], /^MCP: .*not as Pressgate does/],
    [() => [522], /answered 522 \| Read the Worker's logs/],
  ];
  for (const [rule, expected] of cases) assert.match(await behind(bench.port, rule), expected);
  assert.match(await behind(bench.port + 1, () => false), /^OAuth: the gateway calls itself .*--var ORIGIN=/);
  assert.match(await doctor(loopback(await freePorts())), /^health: cannot reach .*has a route/);
});

test("a missing setting is named", async () => {
  await using unready = await Workbench.start({ vars: { private: { TOKEN_KEYS: "", FIRST_OWNER_EMAIL: "" } } });
  assert.match(await doctor(unready.origin), /FIRST_OWNER_EMAIL must.*TOKEN_KEYS must.*makes a missing key.*--var/);
});

test("a wrong issuer is named, and so is a tenant that has another key", async () => {
  const port = await freePorts();
  await using lost = await Workbench.start({ port, vars: { private: { IDENTITY_ISSUER: loopback(port + 2) } } });
  assert.match(await doctor(lost.origin), /^sign-in: .*Set IDENTITY_ISSUER/);

  await using deaf = await Workbench.start({ vars: { tenant: { GRANT_PUBLIC_KEYS: newKeys().grantKey.x } } });
  await succeeds(deaf.cli(["site", "create", "default"]));
  assert.match(
    faults(await deaf.cli(["doctor", "--json", deaf.origin])),
    /^tenants: default: UNAVAILABLE.*GRANT_PUBLIC_KEYS/,
  );
});
