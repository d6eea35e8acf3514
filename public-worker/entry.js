// worker-build exports a class behind two proxies, which the runtime would construct and inspect for
// each request: a fifteenth of a call's CPU. The module still starts afresh after a panic.

import Entrypoint from "./build/index.js";

const { fetch } = Entrypoint.prototype;

export default { fetch: (request, env) => fetch.call({ env }, request) };
