// What a site must hold, going by what its callers were told.

import type { Sources } from "./site.ts";

export interface Version {
  version: number;
  title: string;
  /** Each change adds a word, so one that is lost or repeated shows. */
  body: string;
}

export interface ModelPage extends Version {
  live?: Version;
}

/** By path. */
export type Model = Record<string, ModelPage>;

export const LAST_WORD = "end";

function changed(model: Model, paths: string[], change: (page: ModelPage) => ModelPage): Model {
  const blank = { version: 0, title: "", body: LAST_WORD };
  return { ...model, ...Object.fromEntries(paths.map((path) => [path, change(model[path] ?? blank)])) };
}

/** A path that the model lacks becomes a new page. */
export function written(model: Model, paths: string[], word: string): Model {
  return changed(model, paths, ({ version, body, live }) => ({
    version: version + 1,
    title: word,
    body: body.replace(LAST_WORD, `${word} ${LAST_WORD}`),
    live,
  }));
}

export function published(model: Model, paths: string[]): Model {
  return changed(model, paths, ({ version, title, body }) => ({
    version,
    title,
    body,
    live: { version, title, body },
  }));
}

export function unpublished(model: Model, paths: string[]): Model {
  return changed(model, paths, (page) => ({ ...page, live: undefined }));
}

export function sourcesOf(model: Model, paths: string[]): Sources {
  return Object.fromEntries(
    paths.map((path) => [path, `---\ntitle: ${model[path].title}\n---\n${model[path].body}\n`]),
  );
}

/** As much of the model as `list_content` shows. */
export function outline(model: Model): string {
  return outlineOf(Object.entries(model).map(([path, page]) => ({ path, ...page, live_version: page.live?.version })));
}

export function outlineOf(items: { path: string; version: number; title: string; live_version?: number }[]): string {
  const lines = items.map(
    ({ path, version, title, live_version }) => `${path} v${version} "${title}" live ${live_version ?? "-"}`,
  );
  return lines.toSorted().join("; ");
}
