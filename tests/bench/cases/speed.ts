// The public gateway against its peer: on bare workerd, and end to end with the simulators.

import assert from "node:assert/strict";
import type { Hit } from "../../support/index.ts";
import type { Call, Side } from "../client.ts";
import type { Case, Context } from "../context.ts";
import { both, cold, cost, inTurns, timeFromStart, timeToListen, warm, type Pair, type Row } from "../measure.ts";
import { queriesOf, type QueryKind } from "../queries.ts";
import { Random } from "../random.ts";
import type { Running } from "../runtime.ts";
import type { PublicPage } from "../site.ts";

interface Setting {
  suffix: string;
  runtime: "bare" | "endToEnd";
  /** Of each kind, for warming up and again for measuring. */
  calls: number;
  coldStarts: number;
}

export const BARE: Setting = { suffix: "", runtime: "bare", calls: 4_000, coldStarts: 9 };
const END_TO_END: Setting = { suffix: "-e2e", runtime: "endToEnd", calls: 750, coldStarts: 3 };

/** For each side. The two analyzers can cut a word differently, a phrase can span markup, and a typo can change a stem. */
const MOST_EMPTY_SHARE: Record<QueryKind, number> = { keywords: 0.02, questions: 0.02, phrases: 0.1, typos: 0.2 };

/** Of each side's answers. A translation or a near copy may stand in for the page. */
const MOST_MISSED_SHARE = 0.4;

export function searches(pages: PublicPage[], kind: QueryKind, count: number): Call[] {
  const urls = new Map(pages.map(({ id, url }) => [id, url]));
  const [empty, missed] = [{ ours: 0, peer: 0 }, { ours: 0, peer: 0 }];
  const checkFor = (source: PublicPage) => ({ results }: { results: Hit[] }, side: Side): void => {
    if (!results.some(({ snippet }) => snippet)) assert.ok(++empty[side] <= count * MOST_EMPTY_SHARE[kind] + 1, `${side}: too many queries found nothing`);
    if (kind === "questions" && !results.some(({ id }) => id === source.id)) {
      assert.ok(++missed[side] <= count * MOST_MISSED_SHARE + 1, `${side}: too many questions missed the page that they quote`);
    }
    assert.ok(results.length <= 10 && results.every(({ id, url, section }) => urls.get(id) === url && section));
  };
  return queriesOf(pages, kind, count).map(({ query, page }) => ({ tool: "search", args: { query }, check: checkFor(page) }));
}

export function fetchOf(page: PublicPage): Call {
  const check = ({ text, next_cursor }: { text: string; next_cursor?: string }): void =>
    assert.ok(next_cursor ? page.text.startsWith(text.slice(0, 10_000)) : page.text === text, `${page.url} differs`);
  return { tool: "fetch", args: { id: page.id }, check };
}

/** Both sides have read every page before they are timed. */
async function withWarmSides(context: Context, { runtime }: Setting, measure: (sides: Pair<Running>) => Promise<Row[]>): Promise<Row[]> {
  const [starters, pages] = [await context[runtime](), await context.pages()];
  await using ours = await starters.ours();
  await using peer = await starters.peer();
  // The first search loads the index, which the peer would else do for each of several at once.
  await both({ ours, peer }, async ({ client }) => {
    await client.call("search", { query: pages[0].title });
    await client.run(pages.map(fetchOf));
  });
  return await measure({ ours, peer });
}

async function timeOfKind(context: Context, sides: Pair<Running>, kind: QueryKind, calls: number): Promise<Pair<number>> {
  const all = searches(await context.pages(), kind, 2 * calls);
  return warm(sides, all.filter((_, index) => index % 2 === 0), all.filter((_, index) => index % 2 === 1));
}

export async function timeOfFetch(pages: PublicPage[], sides: Pair<Running>, calls: number): Promise<Pair<number>> {
  const random = new Random("fetch");
  const some = (): Call[] => Array.from({ length: calls }, () => fetchOf(random.pick(pages)));
  return warm(sides, some(), some());
}

function fetchCase(name: string, setting: Setting): Case {
  const measure = (context: Context): Promise<Row[]> =>
    withWarmSides(context, setting, async (sides) => [cost(name, await timeOfFetch(await context.pages(), sides, setting.calls))]);
  return { name, measure };
}

function casesOf(setting: Setting): Case[] {
  const { suffix, calls } = setting;
  const searchWarm = (context: Context): Promise<Row[]> =>
    withWarmSides(context, setting, async (sides) => {
      const [keywords, questions] = [await timeOfKind(context, sides, "keywords", calls), await timeOfKind(context, sides, "questions", calls)];
      const mean = { ours: Math.sqrt(keywords.ours * questions.ours), peer: Math.sqrt(keywords.peer * questions.peer) };
      return [cost(`search-warm${suffix}`, mean), cost(`search-keywords${suffix}`, keywords), cost(`search-questions${suffix}`, questions)];
    });
  const searchCold = async (context: Context): Promise<Row[]> => {
    const first = searches(await context.pages(), "questions", setting.coldStarts);
    return [cost(`search-cold${suffix}`, await cold(await context[setting.runtime](), first))];
  };
  return [
    { name: `search-warm${suffix}`, measure: searchWarm },
    { name: `search-cold${suffix}`, measure: searchCold },
    fetchCase(`fetch${suffix}`, setting),
  ];
}

function caseOfKind(kind: QueryKind): Case {
  const name = `search-${kind}`;
  return { name, isSlow: true, measure: (context) => withWarmSides(context, BARE, async (sides) => [cost(name, await timeOfKind(context, sides, kind, BARE.calls / 2))]) };
}

async function coldWithLoading(context: Context): Promise<Row[]> {
  const [starters, first] = [await context.bare(), searches(await context.pages(), "questions", BARE.coldStarts)];
  const runtimeAlone = await timeToListen();
  const times = await inTurns(starters, first.length, async (start, round, side) => (await timeFromStart(start, [first[round]], side)) - runtimeAlone);
  return [cost("search-cold-loading", times)];
}

export const SPEED: Case[] = [
  ...[BARE, END_TO_END].flatMap(casesOf),
  caseOfKind("phrases"),
  caseOfKind("typos"),
  { name: "search-cold-loading", isSlow: true, measure: coldWithLoading },
];
