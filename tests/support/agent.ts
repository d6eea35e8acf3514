// An agent: the official TypeScript SDK's client, unmodified.

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Fields } from "../../cli/stack/browser.ts";
import { DemoUser, type Account } from "./sign-in.ts";

export interface Hit {
  id: string;
  title: string;
  url: string;
  section: string;
  snippet: string;
  version?: number;
}

export interface ConnectOptions {
  /** Signs in as this account when the server asks. */
  account?: Account;
  consent?: Fields;
  /** The name that it registers under. */
  clientName?: string;
  /** `legacy` begins with `initialize`, and `auto` finds 2026-07-28. */
  era?: "legacy" | "auto";
}

export interface LaunchOptions extends Pick<ConnectOptions, "era"> {
  env?: Record<string, string>;
}

type Arguments = Record<string, unknown>;

function newClient(era: ConnectOptions["era"]): Client {
  return new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode: era } });
}

export class Agent implements AsyncDisposable {
  readonly client: Client;
  readonly user: DemoUser | undefined;

  private constructor(client: Client, user: DemoUser | undefined) {
    this.client = client;
    this.user = user;
  }

  static async connect(url: string, options: ConnectOptions = {}): Promise<Agent> {
    const { account, consent, clientName, era = "auto" } = options;
    const user = account && new DemoUser(account, consent);
    if (user && clientName) user.clientMetadata.client_name = clientName;
    const newTransport = (): StreamableHTTPClientTransport =>
      new StreamableHTTPClientTransport(new URL(url), { authProvider: user });
    if (user) {
      const challenged = newTransport();
      await assert.rejects(newClient(era).connect(challenged), UnauthorizedError);
      await challenged.finishAuth(user.callback);
    }
    const client = newClient(era);
    await client.connect(newTransport());
    return new Agent(client, user);
  }

  /** Runs `pressgate mcp` with these arguments, until its client is closed. */
  static async launch(args: string[], { env, era = "auto" }: LaunchOptions = {}): Promise<Agent> {
    const [client, command] = [newClient(era), process.env.PRESSGATE_BIN!];
    await client.connect(new StdioClientTransport({ command, args: ["mcp", ...args], env, stderr: "ignore" }));
    return new Agent(client, undefined);
  }

  async toolNames(): Promise<string[]> {
    return (await this.client.listTools()).tools.map((tool) => tool.name);
  }

  /** A tool's result. Throws if the call is refused. */
  async call<Result = any>(name: string, args: Arguments = {}): Promise<Result> {
    const result = await this.client.callTool({ name, arguments: args });
    assert.ok(!result.isError, `${name} was refused: ${JSON.stringify(result.content)}`);
    return result.structuredContent as Result;
  }

  /** A refusal's text. Throws if the call is allowed. */
  async refusal(name: string, args: Arguments = {}): Promise<string> {
    const { isError, content } = await this.client.callTool({ name, arguments: args });
    assert.ok(isError && content[0].type === "text", `${name} was allowed: ${JSON.stringify(content)}`);
    return content[0].text;
  }

  async search(query: string, more: Arguments = {}): Promise<Hit[]> {
    return (await this.call("search", { query, ...more })).results;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client.close();
  }
}
