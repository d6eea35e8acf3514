// A scripted model behind OpenAI's chat completions API. It answers with the sources that it was given.

import { StandIn, type Reply, type Route } from "./stand-in.ts";

export class Model extends StandIn {
  protected readonly authorization = "Bearer model-key";
  protected readonly routes: Route[] = [
    { name: "complete", pattern: /^POST \/v1\/chat\/completions$/, answer: (_id, body) => complete(body) },
  ];

  /** Its part of the tenant's secret. */
  get settings(): object {
    return { url: `${this.origin}/v1`, name: "scripted", api_key: "model-key" };
  }

  protected error(status: number, message: string): Reply {
    return [status, { error: { message } }];
  }
}

function complete({ model, messages }: { model: string; messages: { content: string }[] }): Reply {
  const sources = [...messages[1].content.matchAll(/<source>\n(.*?)<\/source>/gs)];
  const content = sources.map(([, source]) => source.replace(/^title: (.*)\n(source: .*\n)?/, "## $1\n\n")).join("\n");
  const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
  return [200, { object: "chat.completion", model, choices }];
}
