// The whole product, through the real `pressgate dev --json`.

import { once } from "node:events";
import { createInterface } from "node:readline";
import { pressgate, startPressgate, type Finished, type Running } from "./command.ts";
import { folderWith } from "./files.ts";
import { Installation } from "./installation.ts";
import { freePorts } from "./ports.ts";

export interface DevOptions {
  /** The starter site unless set. */
  dir?: string;
  state?: string;
  port?: number;
  env?: Record<string, string>;
}

interface Announcement {
  public_mcp: string;
  private_mcp: string;
  console: string;
  token: string;
}

export class Dev extends Installation implements AsyncDisposable {
  readonly state: string;
  readonly announced: Announcement;
  readonly process: Running;

  private constructor(port: number, state: string, announced: Announcement, process: Running) {
    super(port);
    this.state = state;
    this.announced = announced;
    this.process = process;
  }

  static async start({ dir, state = folderWith(), port, env }: DevOptions = {}): Promise<Dev> {
    port ??= await freePorts();
    const args = ["dev", ...(dir ? [dir] : []), "--json", "--port", `${port}`, "--state", state];
    const running = startPressgate(args, { env });
    // A test that fails before it stops the stack must not leave it running.
    const stop = (): boolean => running.child.kill();
    process.on("exit", stop);
    running.child.on("close", () => process.off("exit", stop));
    const first = await Promise.race([
      once(createInterface({ input: running.child.stdout }), "line"),
      running.finished,
    ]);
    if (!Array.isArray(first)) throw new Error(`pressgate dev ended with status ${first.status}\n${first.stderr}`);
    return new Dev(port, state, JSON.parse(first[0]), running);
  }

  /** Runs the CLI as CI would: with a deploy token, and no person. */
  deploy(args: string[], token: string = this.announced.token): Promise<Finished> {
    return pressgate(args, { env: { PRESSGATE_URL: this.origin, PRESSGATE_TOKEN: token } });
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<Finished> {
    this.process.child.kill(signal);
    return this.process.finished;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }
}
