// Waits for the rate limiter and the request's body, and hands both to the Rust.
//
// worker-build's own entry is a class behind two proxies, which the runtime constructs and inspects
// for each request. That, and waiting from wasm, cost a tenth of a call's CPU.

import Entrypoint from "./build/index.js";

const { answer, fail, is_small_body, rate_key, recover } = Entrypoint.prototype;

export default {
  async fetch(request, env) {
    const { headers } = request;
    let outcome, body;
    try {
      recover();
      [outcome, body] = await Promise.all([
        env.PUBLIC_RATE.limit({ key: rate_key(headers.get("cf-connecting-ip")) }),
        is_small_body(Number(headers.get("content-length") ?? Infinity)) ? request.bytes() : undefined,
      ]);
    } catch {
      return fail();
    }
    recover();
    return answer(request, request.method, request.url, headers, body, outcome.success, Date.now(), env.PUBLIC_CONTENT);
  },
};
