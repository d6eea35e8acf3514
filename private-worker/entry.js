// Plain handlers in place of worker-build's proxied class, for the reason in public-worker/entry.js.

import Entrypoint from "./build/index.js";

const { fetch, scheduled } = Entrypoint.prototype;

export default {
  fetch: (request, env, ctx) => fetch.call({ env, ctx }, request),
  scheduled: (event, env, ctx) => scheduled.call({ env, ctx }, event),
};
