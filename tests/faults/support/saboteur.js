// Runs in workerd, around gateway.js. It breaks a promise for each site that is named after a sabotage, to try the checks.

import gateway from "./gateway.js";

/** Each gets a call's body, and a way to pass a body on. It returns nothing for a call that it leaves alone. */
const SABOTAGES = {
  "dropped-edit": ({ id, params }) => {
    if (params?.name === "edit_content")
      return Response.json({ jsonrpc: "2.0", id, result: { structuredContent: {} } });
  },
  "repeated-edit": async (call, pass) => {
    if (call.params?.name !== "edit_content") return;
    const [first, edit] = [await pass(call), call.params.arguments];
    Object.assign(edit, {
      expected_version: edit.expected_version + 1,
      idempotency_key: `${edit.idempotency_key}-again`,
    });
    await pass(call);
    return first;
  },
  "half-a-plan": (call, pass) => {
    if (call.params?.name !== "create_plan") return;
    call.params.arguments.edit.pop();
    return pass(call);
  },
  "ignored-outage": (call, pass) => pass(call, { fault: "null" }),
};

export default {
  async fetch(request, env, context) {
    const sabotage = SABOTAGES[/\/sites\/([a-z-]+)-\d+\/mcp$/.exec(request.url)?.[1]];
    if (!sabotage) return gateway.fetch(request, env, context);
    const pass = (call, changes) => {
      const headers = {
        authorization: request.headers.get("authorization"),
        fault: request.headers.get("fault"),
        ...changes,
      };
      return gateway.fetch(
        new Request(request.url, { method: "POST", headers, body: JSON.stringify(call) }),
        env,
        context,
      );
    };
    const call = await request.json();
    return (await sabotage(call, pass)) ?? pass(call);
  },
};
