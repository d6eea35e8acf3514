// Waits on the Rust's behalf: for the rate limiter, the request's body, and whatever else it asks for.
//
// worker-build's own entry is a class behind two proxies, which the runtime constructs and inspects
// for each request. That, and waiting from wasm, cost a tenth of a call's CPU.

import Entrypoint from "./build/index.js";

const { answer, fail, is_small_body, rate_key, recover } = Entrypoint.prototype;

export default {
  async fetch(request, env) {
    const { headers } = request;
    try {
      recover();
      const isSmall = is_small_body(Number(headers.get("content-length") ?? Infinity));
      const outcome = await env.PUBLIC_RATE.limit({ key: `${rate_key(headers.get("cf-connecting-ip"))}` });
      // To give bytes, the runtime chains two more promises, which cost it a twentieth of a call.
      const body = isSmall ? await request.text() : undefined;
      recover();
      let reply = answer(request, request.method, request.url, headers, body, outcome.success, Date.now(), env.PUBLIC_CONTENT);
      while (!(reply instanceof Response)) {
        const outcomes = await Promise.allSettled(reply.promises());
        recover();
        reply = reply.resume(outcomes);
      }
      return reply;
    } catch {
      return fail();
    }
  },
};
