// One client of the load run: it reads and searches on both gateways, and edits and publishes a page of its own.

import { Random } from "../../bench/random.ts";
import type { Reply, Site, Sources } from "./site.ts";
import type { Fault } from "./wrappers.ts";

/** At least one for each client, so that no two edit the same. */
const PAGES = 64;
const WORDS =
  "garlic onion leek chive pepper tomato squash melon carrot radish turnip parsnip lettuce spinach chard kale".split(
    " ",
  );

function prose(random: Random): string {
  return Array.from({ length: 300 }, () => random.pick(WORDS)).join(" ");
}

export function pagesFor(): Sources {
  const random = new Random("pages");
  return Object.fromEntries(
    Array.from({ length: PAGES }, (_, page) => [
      `page-${page}.md`,
      `---\ntitle: Page ${page}\n---\n${prose(random)}\n`,
    ]),
  );
}

export class LoadClient {
  readonly site: Site;
  readonly #number: number;
  readonly #random: Random;
  /** Unknown at first, and after a call that may or may not have changed it. */
  #page?: { id: string; version: number };

  constructor(site: Site, number: number) {
    this.site = site;
    this.#number = number;
    this.#random = new Random(`client ${number}`);
  }

  /** Of a hundred calls, 40 are public, 40 private reads, 17 edits and 3 publishes. */
  async next(fault?: Fault): Promise<{ reply: Reply; isPublic: boolean }> {
    const [random, draw] = [this.#random, this.#random.between(0, 99)];
    if (draw >= 80) return { reply: await this.#write(draw >= 97, fault), isPublic: false };
    const [name, args] =
      draw % 2 ? ["search", { query: random.pick(WORDS) }] : ["fetch", { id: `/page-${random.between(0, PAGES - 1)}` }];
    const isPublic = draw < 40;
    const reply = isPublic
      ? this.site.publicTool(name, args, `192.0.2.${this.#number + 2}`)
      : this.site.tool(name, args, fault);
    return { reply: await reply, isPublic };
  }

  async #write(publishes: boolean, fault?: Fault): Promise<Reply> {
    const page = this.#page;
    if (page && publishes) return this.site.tool("publish_content", { items: [page] }, fault);
    const reply = await (page
      ? this.site.tool(
          "edit_content",
          { id: page.id, expected_version: page.version, set: { body: prose(this.#random) } },
          fault,
        )
      : this.site.tool("fetch", { id: `page-${this.#number}.md` }, fault));
    this.#page = reply.result && {
      id: reply.result.id,
      version: reply.result.version ?? reply.result.metadata.version,
    };
    return reply;
  }
}
