// Makes queries from a site's own words, each from one page that it should find.

import { keywordsAmong, prepare } from "./peer/build.ts";
import { words } from "./peer/engine.ts";
import { Random } from "./random.ts";
import type { PublicPage } from "./site.ts";

export interface Query {
  query: string;
  page: PublicPage;
}

export type QueryKind = "keywords" | "questions" | "phrases" | "typos";

const OPENINGS = ["How do I", "What is the", "Why does", "Where can I read about", "What does it mean that", "Is there a way to"];

const SPACED_WORD = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]+$/u;

/** Gives nothing if the run of words does not suit the kind. */
function queryOf(kind: QueryKind, run: string[], locale: string | undefined, random: Random): string | undefined {
  const keywords = keywordsAmong(keywordsAmong(run), locale).filter((word) => word.length > 1);
  if (keywords.length === 0) return undefined;
  const opening = (locale ?? "en").startsWith("en") ? `${random.pick(OPENINGS)} ` : "";
  switch (kind) {
    case "keywords":
      return keywords.slice(0, random.between(1, 3)).join(" ");
    case "questions":
      return `${opening}${run.join(" ")}?`;
    case "phrases": {
      const phrase = run.slice(0, random.between(2, 4));
      return phrase.includes(keywords[0]) && phrase.every((word) => SPACED_WORD.test(word)) ? `"${phrase.join(" ")}"` : undefined;
    }
    case "typos": {
      const word = keywords.find((keyword) => keyword.length > 6 && SPACED_WORD.test(keyword))?.toLowerCase();
      const at = random.between(1, 4);
      return word && word.slice(0, at) + random.pick(["", ..."aeioustr"]) + word.slice(at + 1);
    }
  }
}

/** A phrase lies within the title or one section. Other queries can take words from anywhere. */
function textsOf(page: PublicPage, kind: QueryKind): string[] {
  const { indexed, stored } = prepare(page);
  return kind === "phrases" ? [page.title, ...stored.sections.map(({ plain }) => plain)] : [`${page.title} ${indexed.text}`.slice(0, 20_000)];
}

/** Distinct, unless the site is too small to give that many. */
export function queriesOf(pages: PublicPage[], kind: QueryKind, count: number): Query[] {
  const random = new Random(kind);
  const texts = new Map<PublicPage, string[][]>();
  const found = new Map<string, Query>();
  for (let tries = 0; found.size < count && tries < count * 5; tries++) {
    const page = random.pick(pages);
    if (!texts.has(page)) texts.set(page, textsOf(page, kind).map(words));
    const parts = texts.get(page)!;
    const all = parts.length === 1 ? parts[0] : random.pick(parts);
    const start = random.between(0, Math.max(0, all.length - 10));
    const run = all.slice(start, start + random.between(6, 10));
    const query = queryOf(kind, run, page.metadata.locale, random);
    if (query) found.set(query, { query, page });
  }
  const distinct = [...found.values()];
  return Array.from({ length: distinct.length && count }, (_, index) => distinct[index % distinct.length]);
}
