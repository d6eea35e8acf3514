// The peer's build step: bundles its Worker, and indexes the pages that Pressgate serves.

import { join } from "node:path";
import { build } from "esbuild";
import Slugger from "github-slugger";
import removeMarkdown from "remove-markdown";
import STOP_WORDS_BY_LANGUAGE from "stopwords-iso/stopwords-iso.json" with { type: "json" };
import { folderWith } from "../../support/index.ts";
import type { Deployment } from "../runtime.ts";
import type { PublicPage } from "../site.ts";
import { indexOf, STOP_WORDS, words, type Indexed, type StoredPage } from "./engine.ts";

/** In UTF-16 units, so that a part stays under KV's 25 MiB in any script. */
const INDEX_PART_LENGTH = 8_000_000;

const STOP_LISTS = new Map(Object.entries(STOP_WORDS_BY_LANGUAGE).map(([language, list]) => [language, new Set(list)])).set("en", STOP_WORDS);

function stopWordsOf(locale: string): Set<string> {
  return STOP_LISTS.get(locale.split("-")[0]) ?? STOP_WORDS;
}

export function keywordsAmong(all: string[], locale: string = "en"): string[] {
  const stopWords = stopWordsOf(locale);
  return all.filter((word) => !stopWords.has(word.toLowerCase()));
}

export async function buildPeer(pages: PublicPage[]): Promise<Deployment> {
  const folder = folderWith();
  await build({
    entryPoints: [join(import.meta.dirname, "worker.ts")],
    outfile: join(folder, "index.js"),
    bundle: true,
    minify: true,
    format: "esm",
    conditions: ["workerd"],
  });
  const prepared = pages.map(prepare);
  // Left out of the index, a language's stop words cost a query nothing.
  const withoutStopWords = (page: Indexed): Indexed => ({ ...page, text: keywordsAmong(words(page.text), page.locale).join(" ") });
  const index = JSON.stringify(indexOf(prepared.map(({ indexed }) => withoutStopWords(indexed))));
  const values = new Map(prepared.map(({ stored }) => [`page-${stored.id}`, Buffer.from(JSON.stringify(stored))]));
  const parts: string[] = [];
  for (let start = 0; start < index.length; start += INDEX_PART_LENGTH) {
    parts.push(`index-${parts.length}`);
    values.set(parts.at(-1)!, Buffer.from(index.slice(start, start + INDEX_PART_LENGTH)));
  }
  const locales = new Set(pages.map(({ metadata }) => metadata.locale ?? ""));
  values.set("stop-words", Buffer.from(JSON.stringify(Array.from(locales, (locale) => [locale, [...stopWordsOf(locale)]]))));
  return { folder, values: values.set("index", Buffer.from(JSON.stringify(parts))) };
}

export function prepare(page: PublicPage): { indexed: Indexed; stored: StoredPage } {
  const { id, title, text, metadata } = page;
  const slugger = new Slugger();
  const headings = Array.from(text.matchAll(/^ *(```+)[^]*?^ *\1|^#{1,6} +(.+)/gm)).filter((match) => match[2]);
  const starts = [{ name: "body", start: 0 }, ...headings.map((match) => ({ name: `body#${slugger.slug(match[2])}`, start: match.index }))];
  const sections = starts.map(({ name, start }, index) => {
    const end = starts[index + 1]?.start ?? text.length;
    return { name, start, end, plain: removeMarkdown(text.slice(start, end)).replaceAll(/\s+/g, " ").trim() };
  });
  const fields = Object.values(metadata.fields).flat().filter((value) => typeof value === "string");
  const indexed = {
    id,
    title,
    headings: headings.map((match) => match[2]).join(" "),
    text: [...fields, ...sections.map(({ plain }) => plain)].join(" "),
    type: metadata.type,
    locale: metadata.locale,
  };
  return { indexed, stored: { ...page, sections } };
}
