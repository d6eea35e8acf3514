// Gathers the calls that arrive together, and hands them to the Rust in one turn.
//
// The runtime commits what a turn wrote as one, and holds each reply until then. A commit costs more
// than most commands do, so a busy tenant then makes one for many calls.

import { Workspace } from "./build/index.js";

export { default } from "./build/index.js";

export class TenantWorkspace {
  #workspace;
  #nextTurn;

  constructor(state, env) {
    this.#workspace = new Workspace(state, env);
  }

  async fetch(request) {
    const body = await request.bytes();
    await (this.#nextTurn ??= scheduler.wait(0).then(() => (this.#nextTurn = undefined)));
    return this.#workspace.call(request.headers, body);
  }

  alarm({ retryCount }) {
    return this.#workspace.alarm(retryCount);
  }
}
