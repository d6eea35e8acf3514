// What cases share. Each thing is made when the first case asks for it.

import { madeUpSite } from "./made-up.ts";
import { both, type Pair, type Row } from "./measure.ts";
import { buildPeer } from "./peer/build.ts";
import { bare, endToEnd, type Deployment, type Starter } from "./runtime.ts";
import { listedIds, publish, type PublicPage } from "./site.ts";

export interface NotedRow extends Row {
  /** What a figure that has no peer is to be read against. */
  note?: string;
}

export interface Case {
  name: string;
  /** Left out unless it is named. */
  isSlow?: boolean;
  measure(context: Context): Promise<NotedRow[]>;
}

export function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

export class Context {
  /** Folders of judged queries. */
  readonly judged: string[];
  /** The numbers of pages that `operations` compares, in rising order. */
  readonly sizes: number[];
  #corpus: string | undefined;

  constructor(corpus: string | undefined, judged: string[] = [], sizes: number[] = []) {
    this.#corpus = corpus;
    this.judged = judged;
    this.sizes = sizes;
  }

  /** A folder of Markdown. */
  get corpus(): string {
    return (this.#corpus ??= madeUpSite(750));
  }

  readonly #ours = once(() => publish(this.corpus));

  /** As the public gateway serves them, so that the peer indexes exactly the same. */
  readonly pages = once(async (): Promise<PublicPage[]> => {
    await using running = await (await bare(await this.#ours()))();
    const pages: PublicPage[] = [];
    for (const id of await listedIds(running.client)) pages.push(await running.client.send(`/pages/${id}.json`));
    return pages;
  });

  readonly deployments = once(async (): Promise<Pair<Deployment>> => ({ ours: await this.#ours(), peer: await buildPeer(await this.pages()) }));
  readonly bare = once(async (): Promise<Pair<Starter>> => both(await this.deployments(), (side) => bare(side)));
  readonly endToEnd = once(async (): Promise<Pair<Starter>> => both(await this.deployments(), endToEnd));
}
