// Runs in workerd, around the built tenant. The test is shown each write to KV, and answers with its fault.

import { TenantWorkspace } from "./index.js";
import { suffer } from "./suffer.js";

class FaultyWorkspace {
  constructor(state, env) {
    this.abort = () => state.abort("an injected fault");
    const write = async (key, body, work) => {
      const fault = await (
        await env.KV_WATCHER.fetch(`http://watcher/?${new URLSearchParams({ key })}`, { method: "POST", body })
      ).json();
      if (fault?.kind !== "drop") await suffer(fault ?? {}, work, this.abort);
    };
    const kv = env.PUBLIC_CONTENT;
    const PUBLIC_CONTENT = {
      get: (...read) => kv.get(...read),
      getWithMetadata: (...read) => kv.getWithMetadata(...read),
      list: (...read) => kv.list(...read),
      put: (key, value, options) => write(key, value, () => kv.put(key, value, options)),
      delete: (key) => write(key, null, () => kv.delete(key)),
    };
    this.object = new TenantWorkspace(state, env.KV_WATCHER ? { ...env, PUBLIC_CONTENT } : env);
  }

  fetch(request) {
    return suffer(JSON.parse(request.headers.get("fault")) ?? {}, () => this.object.fetch(request), this.abort);
  }

  alarm(info) {
    return this.object.alarm(info);
  }
}

export { FaultyWorkspace as TenantWorkspace };
export { default } from "./index.js";
