// Gathers the calls that arrive together, and hands them to the Rust in one turn.
//
// The runtime commits what a turn wrote as one, and holds each reply until then. A commit costs more
// than most commands do, so a busy tenant then makes one for many calls.

import { Workspace } from "./build/index.js";

export { default } from "./build/index.js";

const LARGE_BODY_BYTES = 64 * 1024;

export class TenantWorkspace {
  #workspace;
  #nextTurn;

  constructor(state, env) {
    this.#workspace = new Workspace(state, env);
  }

  async fetch(request) {
    const body = await request.bytes();
    await (this.#nextTurn ??= scheduler.wait(0).then(() => (this.#nextTurn = undefined)));
    const response = this.#workspace.call(request.headers, body);
    // The Rust has its copy. Left to the collector, an import's bodies would pile up.
    if (body.length > LARGE_BODY_BYTES) body.buffer.transfer(0);
    return response;
  }

  alarm({ retryCount }) {
    return this.#workspace.alarm(retryCount);
  }
}
