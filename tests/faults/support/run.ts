// One seeded run: a fresh site, a dozen changes under faults, and checks of the site against the model.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../../bench/random.ts";
import { eventually } from "../../support/index.ts";
import { LAST_WORD, outline, outlineOf, published, sourcesOf, unpublished, written, type Model } from "./model.ts";
import { resultOf, Site, type Owner, type Reply } from "./site.ts";
import type { Fault } from "./wrappers.ts";

/** What a run needs of the stack that it shares. */
export interface Surroundings {
  owner: Owner;
  count(event: string): void;
  /** These two say whether there was anything running to stop. */
  kill(): Promise<boolean>;
  evict(tenant: string): Promise<boolean>;
  /** How often D1 says that the site's connection has been refreshed. */
  refreshes(site: string): Promise<number>;
}

export interface Plan {
  seed: number;
  /** One of saboteur.js, or `dropped-kv-write`. */
  sabotage?: string;
}

type Send = (fault?: Fault) => Promise<Reply>;

const ACTIONS = [
  "edit",
  "edit",
  "create",
  "plan",
  "publish",
  "publish",
  "unpublish",
  "import",
  "import",
  "refresh",
  "refresh",
  "read",
] as const;
const EDITED = ["a.md", "b.md"];
const IMPORTED = ["x.md", "y.md"];
/** One run in this many kills workerd, under all the runs that share it. */
const KILLS_EVERY = 20;
/** Each doubles the job's wait. */
const MOST_KV_FAILURES = 2;
const EVICTION_MILLISECONDS = 500;

export class Run {
  readonly site: Site;
  /** Each call, its fault and its reply. */
  readonly trace: string[] = [];
  readonly #plan: Plan;
  readonly #stack: Surroundings;
  readonly #random: Random;
  /** Apart from the calls', since KV is written at moments that the seed does not fix. */
  readonly #kvRandom: Random;
  readonly #ids = new Map<string, string>();
  readonly #needsPerson: boolean;
  #model: Model = {};
  #refreshes = 0;
  #kvFailuresLeft = 0;
  #mustKill = false;
  #lastCallMilliseconds = 10;

  constructor(stack: Surroundings, plan: Plan) {
    this.site = new Site(stack.owner, `${plan.sabotage ?? "run"}-${plan.seed}`);
    this.#plan = plan;
    this.#stack = stack;
    this.#random = new Random(`calls ${plan.seed}`);
    this.#kvRandom = new Random(`kv ${plan.seed}`);
    this.#needsPerson = this.#random.next() < 0.5;
  }

  async prepare(): Promise<void> {
    const paths = [...EDITED, ...IMPORTED];
    const consent = this.#needsPerson ? "person" : "client";
    this.#model = published(written({}, paths, "first"), paths);
    await this.site.create(sourcesOf(this.#model, paths), { actions: { publish: consent, unpublish: consent } });
    await this.#observe();
  }

  async act(): Promise<void> {
    const actions = ACTIONS.map((action) => ({ action, place: this.#random.next() })).toSorted(
      (a, b) => a.place - b.place,
    );
    const killStep = this.#plan.seed % KILLS_EVERY === 0 ? this.#random.between(0, actions.length - 1) : undefined;
    this.#kvFailuresLeft = MOST_KV_FAILURES;
    for (const [step, { action }] of actions.entries()) {
      this.#mustKill ||= step === killStep;
      await this.#take(action, `word${step}x`);
    }
  }

  /** The public copy comes first: a call to the tenant would set an alarm that a fault had lost. */
  async check(patienceSeconds?: number): Promise<void> {
    await eventually(() => this.#checkPublicCopy(), patienceSeconds);
    assert.equal(await this.#observe(), outline(this.#model), "the site has changed by itself");
    for (const [path, { body }] of Object.entries(this.#model)) {
      const { text } = await this.#read(() => this.site.tool("fetch", { id: path }));
      assert.equal(text.trim(), body, `the draft of ${path} differs`);
    }
    assert.equal(await this.#stack.refreshes(this.site.name), this.#refreshes, "a refresh was lost or repeated");
  }

  kvFault(): Fault | undefined {
    if (this.#plan.sabotage === "dropped-kv-write")
      return { part: "KV", kind: "drop", when: "before", milliseconds: 0 };
    if (this.#kvFailuresLeft === 0 || this.#kvRandom.next() > 0.3) return undefined;
    const fault = drawFault(this.#kvRandom, "KV");
    if (fault.kind !== "delay") this.#kvFailuresLeft--;
    this.#note(fault);
    return fault;
  }

  async #take(action: (typeof ACTIONS)[number], word: string): Promise<void> {
    const [model, site] = [this.#model, this.site];
    const editable = Object.keys(model).filter((path) => !IMPORTED.includes(path));
    const one = this.#random.pick(editable);
    const two = [one, this.#random.pick(editable.filter((path) => path !== one))];
    const tool = (name: string, args: object, after: Model): Promise<any> =>
      this.#change(name, after, (fault) => site.tool(name, args, fault));
    const edit = (path: string): object => ({
      id: this.#ids.get(path),
      expected_version: model[path].version,
      set: { title: word },
      replace: [{ old: LAST_WORD, new: `${word} ${LAST_WORD}` }],
    });
    switch (action) {
      case "read":
        return tool("fetch", { id: one }, model);
      case "edit":
        return tool("edit_content", { ...edit(one), idempotency_key: word }, written(model, [one], word));
      case "create": {
        const after = written(model, ["c.md"], word);
        const fields = { title: word, body: after["c.md"].body };
        return tool("create_draft", { type: "page", path: "c.md", fields, idempotency_key: word }, after);
      }
      case "plan": {
        const { plan_id, digest } = await tool("create_plan", { intent: word, edit: two.map(edit) }, model);
        return tool("apply_plan", { plan_id, digest }, written(model, two, word));
      }
      case "publish": {
        const items = two.map((path) => ({ id: this.#ids.get(path), version: model[path].version }));
        return this.#release("publish_content", { items }, published(model, two));
      }
      case "unpublish":
        return this.#release(
          "unpublish_content",
          { ids: two.map((path) => this.#ids.get(path)), reason: word },
          unpublished(model, two),
        );
      case "import": {
        const after = written(model, IMPORTED, word);
        const sources = sourcesOf(after, IMPORTED);
        await this.#change("import_pages", after, (fault) => site.import(sources, fault));
        return this.#change("publish_import", published(after, IMPORTED), (fault) =>
          site.publishImport(sources, fault),
        );
      }
      case "refresh":
        this.#refreshes++;
        return this.#change("refresh", model, (fault) => site.refresh(fault));
    }
  }

  async #release(name: string, args: object, after: Model): Promise<void> {
    const asked = await this.#change(name, this.#needsPerson ? this.#model : after, (fault) =>
      this.site.tool(name, args, fault),
    );
    if (!asked.confirm_url)
      return assert.equal(outline(this.#model), outline(after), `${name} neither acted nor asked`);
    const page = await this.#read(() => this.site.open(asked.confirm_url));
    await this.#change("confirm", after, (fault) => this.site.confirm(page, fault));
  }

  /** Repeats a call until it is acknowledged, and looks at the site after each try. */
  async #change(name: string, after: Model, send: Send): Promise<any> {
    // A refresh reaches no tenant.
    const parts = name === "refresh" ? (["D1"] as const) : (["D1", "call", "call", "Object"] as const);
    // The draws are the same however often a neighbour's kill makes this call fail.
    const faults = [0.6, 0.3].map((odds) =>
      this.#random.next() < odds ? drawFault(this.#random, this.#random.pick(parts)) : undefined,
    );
    const [evicts, moment] = [this.#random.next() < 0.1, this.#random.next()];
    for (let attempt = 0; ; attempt++) {
      assert.ok(attempt < 10, `${name} keeps failing, with no fault`);
      const fault = faults[attempt];
      const [reply] = await Promise.all([this.#timed(send, fault), attempt === 0 && this.#interrupt(evicts, moment)]);
      this.trace.push(`${name}: ${reply.code}`);
      const isOutage = fault?.part === "D1" && fault.kind === "fail";
      assert.ok(!(isOutage && reply.code === "ok"), `${name} was allowed while D1 was unreachable`);
      assert.ok(reply.code === "ok" || isPassing(reply), `${name} was refused: ${reply.code} ${reply.detail}`);

      const possible = reply.code === "ok" ? [after] : isOutage ? [this.#model] : [this.#model, after];
      const seen = await this.#observe();
      const found = possible.find((model) => outline(model) === seen);
      assert.ok(
        found,
        `after ${name} (${reply.code}) the site has\n  ${seen}\nand not\n  ${possible.map(outline).join("\n  ")}`,
      );
      if (reply.code !== "ok")
        this.#stack.count(found === this.#model ? "unacknowledged, no change seen" : "unacknowledged, change made");
      this.#model = found;
      if (reply.code !== "ok") continue;
      this.#stack.count(`acknowledged ${name}`);
      return reply.result;
    }
  }

  async #timed(send: Send, fault?: Fault): Promise<Reply> {
    if (fault) this.#note(fault);
    const started = performance.now();
    const reply = await send(fault);
    this.#lastCallMilliseconds = performance.now() - started;
    return reply;
  }

  /** Aims at a moment within the call, going by how long the last one took. */
  async #interrupt(evicts: boolean, moment: number): Promise<void> {
    const kills = this.#mustKill;
    if (!kills && !evicts) return;
    await sleep(moment * this.#lastCallMilliseconds);
    if (!kills) {
      // An eviction waits for the Object to be idle, which can take half a minute. The run goes on meanwhile.
      const evicted = this.#stack
        .evict(this.site.name)
        .then((wasRunning) => wasRunning && this.#record("Object evicted"));
      await Promise.race([evicted, sleep(EVICTION_MILLISECONDS)]);
    } else if (await this.#stack.kill()) {
      this.#mustKill = false;
      this.#record("workerd killed");
    }
  }

  #note({ part, kind, when }: Fault): void {
    this.#record(`${part} ${kind} ${when}`);
  }

  #record(event: string): void {
    this.trace.push(`(${event})`);
    this.#stack.count(event);
  }

  /** Waits out a restart. */
  async #read(send: Send): Promise<any> {
    const answered = async (): Promise<Reply> => {
      const reply = await send();
      assert.ok(!isPassing(reply), reply.detail);
      return reply;
    };
    return resultOf(await eventually(answered));
  }

  async #observe(): Promise<string> {
    const { items } = await this.#read(() => this.site.tool("list_content"));
    for (const { path, id } of items) this.#ids.set(path, id);
    return outlineOf(items);
  }

  async #checkPublicCopy(): Promise<void> {
    const live = Object.entries(this.#model).flatMap(([path, page]) =>
      page.live ? [{ id: this.#ids.get(path), ...page.live }] : [],
    );
    const titles = (pages: { id?: string; title: string }[]): string[] =>
      pages.map(({ id, title }) => `${id} ${title}`).toSorted();
    const ask = async (name: string, args?: object): Promise<any> => {
      const reply = await this.site.publicTool(name, args);
      return reply.result ?? assert.fail(`KV has not converged: ${reply.detail}`);
    };
    const agree = (seen: unknown, expected: unknown): void =>
      assert.deepEqual(seen, expected, `KV has not converged: it has ${seen}, and not ${expected}`);
    agree(titles((await ask("list_pages")).pages), titles(live));
    agree(titles((await ask("search", { query: LAST_WORD })).results), titles(live));
    for (const { id, body } of live) agree((await ask("fetch", { id })).text.trim(), body);
  }
}

function isPassing({ code }: Reply): boolean {
  return code === "UNAVAILABLE" || code === "UNANSWERED";
}

function drawFault(random: Random, part: Fault["part"]): Fault {
  const kinds = {
    D1: ["fail", "fail", "delay"],
    call: ["fail", "fail", "delay"],
    Object: ["abort"],
    KV: ["fail", "fail", "delay", "abort"],
  } as const;
  const kind = random.pick<Fault["kind"]>(kinds[part]);
  return {
    part,
    kind,
    when: random.pick(["before", "after"]),
    milliseconds: kind === "delay" ? random.between(1, 200) : 0,
  };
}
