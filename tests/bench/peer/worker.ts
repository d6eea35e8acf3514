// What a site's owner would otherwise deploy: the official TypeScript SDK with MiniSearch.
// It has the same two bindings and gives the same answers, from an index that is built beforehand.

import { createMcpHandler, isLegacyRequest, McpServer, WebStandardStreamableHTTPServerTransport, type CallToolResult } from "@modelcontextprotocol/server";
import MiniSearch, { type SearchOptions, type SearchResult } from "minisearch";
import { z } from "zod";
import { OPTIONS, STOP_WORDS, words, type Indexed, type StoredPage } from "./engine.ts";

interface Env {
  PUBLIC_CONTENT: { get<Value>(key: string, type: "json" | "text"): Promise<Value | null> };
  PUBLIC_RATE: { limit(options: { key: string }): Promise<{ success: boolean }> };
}

const SNIPPET_LENGTH = 240;
const PART_LENGTH = 58_000;

let content: Env["PUBLIC_CONTENT"];
let index: MiniSearch<Indexed> | undefined;
/** By locale. Only a phrase needs them. */
let stopLists: [string, Set<string>][] | undefined;
const pages = new Map<string, StoredPage & { lower?: string[] }>();

async function loadIndex(): Promise<MiniSearch<Indexed>> {
  const keys = (await content.get<string[]>("index", "json")) ?? [];
  const parts = await Promise.all(keys.map((key) => content.get<string>(key, "text")));
  return (index = MiniSearch.loadJSON(parts.join(""), OPTIONS));
}

async function loadPage(id: string): Promise<void> {
  const page = await content.get<StoredPage>(`page-${id}`, "json");
  if (page) pages.set(id, page);
}

/** The section with the most of the terms that matched, and the text around the first of them. */
function hit({ id, terms }: SearchResult): object {
  const page = pages.get(id)!;
  page.lower ??= page.sections.map(({ plain }) => plain.toLowerCase());
  let best = { section: 0, count: 0, at: 0 };
  for (let section = 0; section < page.lower.length && best.count < terms.length; section++) {
    let [count, at] = [0, 0];
    for (const term of terms) {
      const found = page.lower[section].indexOf(term);
      if (found >= 0 && count++ === 0) at = found;
    }
    if (count > best.count) best = { section, count, at };
  }
  const { name, plain } = page.sections[best.section];
  const start = Math.max(0, best.at - SNIPPET_LENGTH / 3);
  return { id, title: page.title, url: page.url, section: name, snippet: plain.slice(start, start + SNIPPET_LENGTH) };
}

function result(value: Record<string, unknown>): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

const [text, optional] = [z.string(), z.string().optional()];
const SEARCH = {
  description: "Search this site's published pages.",
  inputSchema: z.strictObject({ query: text, limit: z.int().min(1).max(20).optional(), cursor: optional, type: optional, locale: optional }),
  outputSchema: z.object({ results: z.array(z.object({ id: text, title: text, url: text, section: text, snippet: text })), next_cursor: optional }),
};
const FETCH = {
  description: "Read a published page.",
  inputSchema: z.strictObject({ id: text, section: optional, cursor: optional }),
  outputSchema: z.object({ id: text, title: text, text, url: text, metadata: z.looseObject({}), next_cursor: optional }),
};

/** The index lacks each page's own stop words, so the words that a page must have depend on its language. */
async function withAllWords(engine: MiniSearch<Indexed>, phrase: string, filter?: SearchOptions["filter"]): Promise<SearchResult[]> {
  stopLists ??= (await content.get<[string, string[]][]>("stop-words", "json"))!.map(([locale, list]) => [locale, new Set(list)]);
  const all = words(phrase.toLowerCase()).filter((word) => !STOP_WORDS.has(word));
  const groups = [...Map.groupBy(stopLists, ([, stopWords]) => all.filter((word) => !stopWords.has(word)).join(" "))];
  if (groups.length === 1) return engine.search(groups[0][0], { combineWith: "AND", filter });
  const found = groups.flatMap(([keywords, lists]) => {
    const isSearched = (page: SearchResult): boolean => lists.some(([locale]) => locale === (page.locale ?? "")) && (!filter || filter(page));
    return engine.search(keywords, { combineWith: "AND", filter: isSearched });
  });
  return found.toSorted((a, b) => b.score - a.score);
}

/** MiniSearch has no phrases, so the pages with all the words are read until there are enough. */
async function withPhrase(candidates: SearchResult[], phrase: string, enough: number): Promise<SearchResult[]> {
  const [pattern, found] = [new RegExp(words(phrase).join("\\W+"), "i"), [] as SearchResult[]];
  const isInField = (value: unknown): boolean => pattern.test(`${value}`);
  for (const candidate of candidates) {
    if (!pages.has(candidate.id)) await loadPage(candidate.id);
    const { title, sections, metadata } = pages.get(candidate.id)!;
    const hasIt = pattern.test(title) || sections.some(({ plain }) => pattern.test(plain)) || Object.values(metadata.fields).some(isInField);
    if (hasIt && found.push(candidate) === enough) break;
  }
  return found;
}

async function search({ query, limit = 10, cursor, type, locale }: z.infer<typeof SEARCH.inputSchema>): Promise<CallToolResult> {
  const filter = (found: SearchResult): boolean => (!type || found.type === type) && (!locale || found.locale === locale);
  const [engine, options, end] = [index ?? (await loadIndex()), type || locale ? { filter } : {}, Number(cursor ?? 0) + limit];
  const phrase = /^"(.+)"$/.exec(query)?.[1];
  let all = phrase ? await withPhrase(await withAllWords(engine, phrase, options.filter), phrase, end + 1) : engine.search(query, options);
  if (!phrase && all.length === 0) all = engine.search(query, { ...options, fuzzy: 1 });
  const shown = all.slice(end - limit, end);
  const missing = shown.filter(({ id }) => !pages.has(id));
  if (missing.length > 0) await Promise.all(missing.map(({ id }) => loadPage(id)));
  return result({ results: shown.map(hit), next_cursor: all.length > end ? `${end}` : undefined });
}

async function fetchPage({ id, section, cursor }: z.infer<typeof FETCH.inputSchema>): Promise<CallToolResult> {
  if (!pages.has(id)) await loadPage(id);
  const page = pages.get(id);
  if (!page) return { content: [{ type: "text", text: "NOT_FOUND" }], isError: true };
  const part = page.sections.find(({ name }) => name === section);
  const whole = part ? page.text.slice(part.start, part.end) : page.text;
  const end = Number(cursor ?? 0) + PART_LENGTH;
  const { title, url, metadata } = page;
  return result({ id, title, text: whole.slice(end - PART_LENGTH, end), url, metadata, next_cursor: whole.length > end ? `${end}` : undefined });
}

function newServer(): McpServer {
  const server = new McpServer({ name: "peer", version: "1" });
  server.registerTool("search", SEARCH, search);
  server.registerTool("fetch", FETCH, fetchPage);
  return server;
}

const handler = createMcpHandler(newServer, { legacy: "reject" });

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    content = env.PUBLIC_CONTENT;
    const { success } = await env.PUBLIC_RATE.limit({ key: request.headers.get("cf-connecting-ip") ?? "" });
    if (!success) return new Response(null, { status: 429 });
    // Parsing the body once, and answering older clients in JSON instead of a stream, is the SDK's fastest path.
    const parsedBody: unknown = await request.json();
    if (!(await isLegacyRequest(request, parsedBody))) return handler.fetch(request, { parsedBody });
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await newServer().connect(transport);
    return transport.handleRequest(request, { parsedBody });
  },
};
