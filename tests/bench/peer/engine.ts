// The peer's search engine: MiniSearch, set up as its documentation advises for speed and relevance.

import MiniSearch, { type Options } from "minisearch";
import { stemmer } from "stemmer";

export interface Indexed {
  id: string;
  title: string;
  headings: string;
  text: string;
  type: string;
  locale?: string;
}

/** What the peer keeps in KV for each page. */
export interface StoredPage {
  id: string;
  title: string;
  url: string;
  text: string;
  metadata: { fields: Record<string, unknown> };
  sections: { name: string; start: number; end: number; plain: string }[];
}

// Without these, a whole question would cost MiniSearch several times as much.
export const STOP_WORDS = new Set(
  `a about after all also an and any are as at be been but by can could did do does for from had has have how i if in
  into is it its me more my no not of on or our s should so some such t than that the their them then there these they
  this to was we were what when where which while who why will with would you your`.split(/\s+/),
);

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
let segmenter: Intl.Segmenter | undefined;

export function words(text: string): string[] {
  const runs = text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  if (!UNSPACED.test(text)) return runs;
  const cut = (run: string): string[] => Array.from((segmenter ??= new Intl.Segmenter()).segment(run), ({ segment }) => segment);
  return runs.flatMap((run) => (UNSPACED.test(run) ? cut(run) : run));
}

export const OPTIONS: Options<Indexed> = {
  fields: ["title", "headings", "text"],
  storeFields: ["type", "locale"],
  tokenize: words,
  processTerm: (word: string): string | null => {
    const lower = word.toLowerCase();
    return STOP_WORDS.has(lower) ? null : stemmer(lower);
  },
  // Prefix and fuzzy search would slow it down. The Worker turns to fuzzy only when nothing is found.
  searchOptions: { boost: { title: 2, headings: 1.5 } },
};

export function indexOf(pages: Indexed[]): MiniSearch<Indexed> {
  const index = new MiniSearch(OPTIONS);
  index.addAll(pages);
  return index;
}
