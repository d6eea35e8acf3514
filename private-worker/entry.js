// Plain handlers in place of worker-build's proxied class, for the reason in public-worker/entry.js.

import Entrypoint from "./build/index.js";

const { fetch, scheduled } = Entrypoint.prototype;

// The Rust is woken through this after each wait, and the runtime's own makes several objects for the
// collector each time. A panic must still be reported, so that the module is started afresh.
globalThis.queueMicrotask = (task) => void Promise.resolve().then(task).catch(reportError);

export default {
  fetch: (request, env, ctx) => fetch.call({ env, ctx }, request),
  scheduled: (event, env, ctx) => scheduled.call({ env, ctx }, event),
};
