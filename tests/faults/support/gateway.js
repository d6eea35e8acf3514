// Runs in workerd, around the built private gateway. A request's `fault` header spoils that request's use of a binding.

import Gateway from "./index.js";
import { suffer } from "./suffer.js";

function faultyD1(d1, fault) {
  const statement = (real) => ({
    real,
    bind: (...values) => statement(real.bind(...values)),
    all: () => suffer(fault, () => real.all()),
  });
  return {
    prepare: (sql) => statement(d1.prepare(sql)),
    batch: (statements) => suffer(fault, () => d1.batch(statements.map(({ real }) => real))),
  };
}

function faulty(env, fault) {
  if (fault.part === "D1") return { ...env, CONTROL: faultyD1(env.CONTROL, fault) };
  const getByName = (name) => ({
    fetch(url, init) {
      const send = (headers) => env.TENANT_WORKSPACE.getByName(name).fetch(url, { ...init, headers });
      if (fault.part === "Object") return send({ ...init.headers, fault: JSON.stringify(fault) });
      return suffer(fault, () => send(init.headers));
    },
  });
  return { ...env, TENANT_WORKSPACE: { getByName } };
}

export default {
  fetch(request, env, context) {
    const fault = JSON.parse(request.headers.get("fault"));
    const bindings = fault ? faulty(env, fault) : env;
    // With a meter around it, the gateway is no longer a class.
    return (typeof Gateway === "function" ? new Gateway(context, bindings) : Gateway).fetch(request, bindings, context);
  },
};
