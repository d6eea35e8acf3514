// Gathers the calls that arrive together, and hands them to the Rust in one turn.
//
// The runtime commits what a turn wrote as one, and holds each reply until then. A commit costs more
// than most commands do, so a busy tenant then makes one for many calls.

import { Workspace } from "./build/index.js";

export { default } from "./build/index.js";

const LARGE_BODY_BYTES = 64 * 1024;

// A panic or a full stack leaves the module unsound. worker-build then starts it afresh, for all the
// isolate's tenants, and whatever was waiting in the old one would wait for ever.
const module = globalThis.__worker_init_state;
const waiting = new Set();

addEventListener("error", ({ error }) => {
  if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) return;
  module.criticalError = true;
  for (const fail of waiting) fail(new Error("the module trapped"));
});

function unlessTrapped(work) {
  const { promise, resolve, reject } = Promise.withResolvers();
  waiting.add(reject);
  work.then(resolve, reject);
  return promise.finally(() => waiting.delete(reject));
}

export class TenantWorkspace {
  #start;
  #workspace;
  #nextTurn;

  constructor(state, env) {
    this.#start = () => new Workspace(state, env);
  }

  async fetch(request) {
    const body = await request.bytes();
    await (this.#nextTurn ??= scheduler.wait(0).then(() => (this.#nextTurn = undefined)));
    const response = this.#enter((workspace) => workspace.call(request.headers, body));
    // The Rust has its copy. Left to the collector, an import's bodies would pile up.
    if (body.length > LARGE_BODY_BYTES) body.buffer.transfer(0);
    return response;
  }

  async alarm({ retryCount }) {
    return this.#enter((workspace) => workspace.alarm(retryCount));
  }

  #enter(call) {
    // Only a constructor starts the module afresh before it passes anything to the old one.
    if (module.criticalError || !this.#workspace) this.#workspace = this.#start();
    try {
      const result = call(this.#workspace);
      return result instanceof Promise ? unlessTrapped(result) : result;
    } catch (error) {
      reportError(error);
      throw error;
    }
  }
}
