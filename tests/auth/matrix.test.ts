// matrix.txt is made with a tenant that agrees to everything. Here its tools meet the real one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { browserOf, Workbench, type Account } from "../support/index.ts";
import { Admin, callTool, codeOf, rpc } from "./support/calls.ts";
import { OAuthClient } from "./support/oauth-client.ts";

const bench = await Workbench.start();
after(() => bench.stop());
await bench.addSite();
const admin = await Admin.logIn(bench);
const client = await OAuthClient.register(bench.origin);

const table = readFileSync(join(import.meta.dirname, "matrix.txt"), "utf8").match(/^\[MCP tool\](.*?)\n\n/ms)![1];
const [roles, ...rows] = table.split("\n").map((line) => line.trim().split(/ +/));

for (const [column, role] of roles.entries()) {
  test(`the ${role} can call and discover just what the matrix says`, async () => {
    // An owner gets the tokens and is then demoted, so that they hold scopes which the role cannot use.
    const email: Account = `future-${role}@example.com`;
    await admin.setRole("default", email, "owner");
    const [browser, tokens] = [browserOf(email), new Map<string, string>()];
    for (const [letter, scope] of Object.entries({ r: "read", w: "write", p: "publish", u: "audience" })) {
      tokens.set(letter, (await client.connect({ scope: `site.${scope}` }, browser)).access_token);
    }
    if (role !== "owner") await admin.setRole("default", email, role);
    const { disabled } = await admin.do("/sites/default/commands/describe_site");

    for (const [letter, token] of tokens) {
      const expected = rows.filter((row) => row[column + 1].includes(letter)).map(([name]) => name);
      const reached = [];
      for (const [name] of rows) {
        // Only the tenant reads arguments, so only a call that got there is refused for this one.
        const answer = await callTool(bench.privateMcp, token, name, { no_such_argument: 1 });
        if (answer.body.result && codeOf(answer) === "INVALID_ARGUMENT") reached.push(name);
      }
      assert.deepEqual(reached, expected, `calls with the scope ${letter}`);
      const { tools } = (await rpc(bench.privateMcp, token, "tools/list")).body.result;
      const listed = tools.map(({ name }: { name: string }) => name);
      assert.deepEqual(
        listed,
        expected.filter((name) => !disabled.includes(name)),
        `the list with the scope ${letter}`,
      );
    }
  });
}

test("a person cannot decide a request by naming an operation that their role does hold", async () => {
  const agent = await bench.signIn("publisher");
  const [{ id }] = await agent.search("tomatoes");
  const { confirm_url, request_id } = await agent.call("unpublish_content", { ids: [id], reason: "A test" });
  const [publisher, editor] = [browserOf("publisher"), browserOf("editor")];
  const form_token = (await editor.open(confirm_url)).document.querySelector("[name=form_token]")!.attributes.value;
  const page = await publisher.open(confirm_url);
  for (const operation of ["unpublish_content", "edit_content", "search"]) {
    const { status } = await editor.submit(page, { form_token, operation });
    assert.ok(status >= 400, `${operation} got ${status}`);
  }
  assert.equal((await admin.do("/sites/default/commands/get_request", { request_id })).status, "pending");
});
