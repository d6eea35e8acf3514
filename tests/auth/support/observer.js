// Runs in workerd, around the built gateway. It counts each request's use of the bindings, and stands
// in for a dispatch namespace where there are no Durable Objects.

import Gateway from "./index.js";

function observe(env, counts) {
  const counted = (name, stub) => ({ fetch: (...request) => (counts[name]++, stub.fetch(...request)) });
  const CONTROL = {
    prepare: (sql) => (counts.queries++, env.CONTROL.prepare(sql)),
    batch: (statements) => env.CONTROL.batch(statements),
  };
  if (env.TENANT_WORKSPACE) {
    const getByName = (name) => counted("tenantCalls", env.TENANT_WORKSPACE.getByName(name));
    return { ...env, CONTROL, TENANT_WORKSPACE: { getByName } };
  }
  const get = (name) => {
    if (!env[name]) throw new Error("Worker not found.");
    return counted("tenantCalls", env[name]);
  };
  return { ...env, CONTROL, TENANT_DISPATCH: { get } };
}

export default {
  async fetch(request, env, context) {
    const counts = { queries: 0, tenantCalls: 0 };
    const response = await Gateway.fetch(request, observe(env, counts), context);
    response.headers.set("observed", JSON.stringify(counts));
    return response;
  },
};
