// Makes one call of any kind to a site, checks its answer, and keeps its CPU time under its name.

import assert from "node:assert/strict";
import { browserOf, run, type Fields, type Page } from "../../support/index.ts";
import type { RunOptions } from "../../support/command.ts";
import { microseconds } from "../runtime.ts";
import type { Site } from "./site.ts";

/** How the work that an operation must do grows with the site. */
export type Job = "constant" | "linear";
export type Gateway = "public" | "private";
/** What the answer must hold. */
type Expected = string | RegExp;

/** Some operations that belong together. It is run once for each round, and each figure is a median of the rounds. */
export interface Scenario {
  rounds: number;
  /** It spends most of its time waiting, so the sites run it all at once. */
  waits?: boolean;
  run(time: Stopwatch, site: Site, round: number): Promise<void>;
}

function check(name: string, answer: string, expected: Expected): void {
  const holds = typeof expected === "string" ? answer.includes(expected) : expected.test(answer);
  assert.ok(holds, `${name} lacks ${expected}: ${answer.replace(/^[^]*<main/, "").slice(0, 2_000)}`);
}

export class Stopwatch {
  readonly #site: Site;
  readonly #job: Job;
  /** A name is a kind, an operation and perhaps a mode: `private list_content: drafts`. */
  readonly times: Map<string, { job: Job; samples: number[] }>;

  constructor(site: Site, job: Job = "constant", times: Stopwatch["times"] = new Map()) {
    this.#site = site;
    this.#job = job;
    this.times = times;
  }

  /** For operations whose job grows with the site. */
  get linear(): Stopwatch {
    return new Stopwatch(this.#site, "linear", this.times);
  }

  record(name: string, time: number): void {
    if (!this.times.has(name)) this.times.set(name, { job: this.#job, samples: [] });
    this.times.get(name)!.samples.push(time);
  }

  /** `besides` tells of time that other processes spent. */
  async work<T>(name: string, work: () => Promise<T>, besides: (result: T) => number = () => 0, pid: number = this.#site.pid): Promise<T> {
    const before = microseconds(pid);
    const result = await work().catch((cause) => Promise.reject(new Error(`${name} failed on ${this.#site.pages} pages`, { cause })));
    this.record(name, microseconds(pid) - before + besides(result));
    return result;
  }

  /** The label starts with the tool's name. */
  async tool(gateway: Gateway, label: string, args: object, expected: Expected): Promise<any> {
    const answer = await this.work(`${gateway} ${label}`, () => this.#site[gateway].call(label.split(":")[0], args));
    check(label, JSON.stringify(answer), expected);
    return answer;
  }

  /** Follows a tool's cursor to its end, and returns the sum of `count` over the parts. */
  toolToItsEnd(gateway: Gateway, label: string, args: object, count: (part: any) => number): Promise<number> {
    return this.work(`${gateway} ${label}`, async () => {
      let [sum, cursor] = [0, undefined];
      do {
        const part = await this.#site[gateway].call(label.split(":")[0], { ...args, cursor });
        [sum, cursor] = [sum + count(part), part.next_cursor];
      } while (cursor);
      return sum;
    });
  }

  /** Any other MCP request. The label starts with its method. */
  async rpc(gateway: Gateway, label: string, params: object, expected: Expected): Promise<any> {
    const request = JSON.stringify({ jsonrpc: "2.0", id: 1, method: label.split(":")[0], params });
    const { result, error } = await this.work(`${gateway} ${label}`, () => this.#site[gateway].send("/mcp", request));
    assert.equal(error, undefined);
    check(label, JSON.stringify(result), expected);
    return result;
  }

  /** A request that no cookie counts in. */
  async http(label: string, url: string, expected: Expected, init: RequestInit = {}): Promise<string> {
    const [status, text] = await this.work(`http ${label}`, async () => {
      const response = await fetch(url, init);
      return [response.status, await response.text()] as const;
    });
    check(label, status < 300 ? `${status} ${text}` : assert.fail(`${label} answered ${status}: ${text}`), expected);
    return text;
  }

  /** Whatever the owner's browser does, with the page that it ends on. */
  async browse(label: string, go: () => Promise<Page>, expected: Expected): Promise<Page> {
    const page = await this.work(`console ${label}`, go);
    assert.equal(page.status, 200, `${label}: ${page.document.querySelector("main")?.text}`);
    check(label, `${page.url} ${page.html}`, expected);
    return page;
  }

  /** The address counts from the site's console. */
  page(label: string, address: string, expected: Expected): Promise<Page> {
    const { browser, console } = this.#site;
    return this.browse(label, () => browser.open(address.startsWith("http") ? address : console + address), expected);
  }

  /** Presses the button that a selector finds, which may have an action of its own. */
  press(label: string, page: Page, button: string, expected: Expected, fields: Fields = {}): Promise<Page> {
    const pressed = page.document.querySelector(button);
    const action = pressed?.getAttribute("formaction");
    if (action) pressed!.closest("form")!.setAttribute("action", action);
    return this.browse(label, () => this.#site.browser.submit(page, fields, button), expected);
  }

  /** The command's own time counts too, and that of the pages where the owner confirms. The label starts with the command. */
  async cli(label: string, args: string[], expected: Expected, options: RunOptions & { pid?: number } = {}): Promise<string> {
    const { bench, browser } = this.#site;
    const env = { PRESSGATE_HOME: await bench.home(), ...options.env };
    const onLink = (url: string): Promise<Page> => (options.pid ? browserOf("owner") : browser).allow(url);
    const command = ["-c", 'LC_ALL=C TIMEFORMAT="spent %3U %3S"; time "$@"', "bash", process.env.PRESSGATE_BIN!, ...label.split(":")[0].split(" "), ...args];
    const spent = ({ stderr }: { stderr: string }): number => /spent (\S+) (\S+)\n$/.exec(stderr)!.slice(1).reduce((sum, seconds) => sum + Number(seconds) * 1e6, 0);
    const { status, stdout, stderr } = await this.work(`cli ${label}`, () => run("bash", command, { onLink, ...options, env }), spent, options.pid);
    assert.equal(status, 0, `${label}: ${stderr}`);
    check(label, stdout, expected);
    return stdout;
  }
}
