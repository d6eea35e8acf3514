// The peer's Durable Object. It verifies and spends the grant, charges the quota, keeps every version, audits the call,
// and indexes changed drafts a little later. It does not look for code or broken links in an edit.

import { DurableObject } from "cloudflare:workers";
import Slugger from "github-slugger";
import { importJWK, jwtVerify } from "jose";
import { PERMISSIONS, sha256, type Answer, type Draft, type Grant } from "./contract.ts";

const SCHEMA = `
  CREATE TABLE items (key INTEGER PRIMARY KEY, site TEXT, id TEXT, title TEXT, url TEXT, type TEXT, path TEXT, draft INT, live INT,
    updated_at INT, UNIQUE (site, id));
  CREATE TABLE versions (item INT, number INT, author TEXT, created_at INT, fields TEXT, sections TEXT, body TEXT, UNIQUE (item, number));
  CREATE TABLE unindexed (item INTEGER PRIMARY KEY);
  CREATE VIRTUAL TABLE draft_search USING fts5 (title, body, content = '', contentless_delete = 1, tokenize = porter);
  CREATE TABLE spent_grants (expires_at INT, id TEXT, PRIMARY KEY (expires_at, id)) WITHOUT ROWID;
  CREATE TABLE quotas (actor TEXT PRIMARY KEY, minute INT, calls INT) WITHOUT ROWID;
  CREATE TABLE audit (number INTEGER PRIMARY KEY, site TEXT, at INT, actor TEXT, name TEXT, client TEXT, operation TEXT, refused TEXT, detail TEXT)`;
const DRAFTS = "items JOIN versions ON item = key AND number = draft";
const CALLS_PER_MINUTE = 1_000_000;
const INDEX_DELAY_MS = 5_000;

type Row = Record<"id" | "title" | "url" | "type" | "path" | "fields" | "sections" | "body", string> & Record<"key" | "draft" | "live" | "updated_at", number>;

interface Edit {
  id: string;
  expected_version: number;
  replace: { old: string; new: string }[];
}

function sectionsOf(body: string): string[] {
  const slugger = new Slugger();
  const headings = Array.from(body.matchAll(/^ *(```+)[^]*?^ *\1|^#{1,6} +(.+)/gm)).filter((match) => match[2]);
  return headings.map((match) => `body#${slugger.slug(match[2])}`);
}

export class Workspace extends DurableObject<{ GRANT_KEY: string }> {
  readonly #sql = this.ctx.storage.sql;
  #key: Awaited<ReturnType<typeof importJWK>> | undefined;
  #hasAlarm = false;

  async import(json: string): Promise<number> {
    this.#sql.exec(SCHEMA);
    const drafts: Draft[] = JSON.parse(json);
    for (const [key, { id, title, url, text, metadata }] of drafts.entries()) {
      this.#sql.exec("INSERT INTO items VALUES (?, 'default', ?, ?, ?, ?, ?, 0, 1, 0)", key, id, title, url, metadata.type, metadata.path);
      this.#save(key, metadata.version, "import", JSON.stringify(metadata.fields), text);
    }
    this.#index();
    return drafts.length;
  }

  async call(jws: string, json: string): Promise<Answer> {
    this.#key ??= await importJWK(JSON.parse(this.env.GRANT_KEY), "EdDSA");
    const { payload: grant } = await jwtVerify<Grant>(jws, this.#key, { algorithms: ["EdDSA"], audience: this.ctx.id.name });
    if (grant.permission !== PERMISSIONS[grant.operation] || grant.digest !== (await sha256(json))) return { refusal: "UNAUTHENTICATED" };
    // With no await among them, the runtime commits these statements together.
    const [args, now] = [JSON.parse(json), Date.now()];
    this.#sql.exec("INSERT INTO spent_grants VALUES (?, ?)", grant.exp, grant.jti);
    const charge = "INSERT INTO quotas VALUES (?1, ?2, 1) ON CONFLICT DO UPDATE SET calls = iif(minute = ?2, calls + 1, 1), minute = ?2 RETURNING calls";
    const { calls } = this.#sql.exec<{ calls: number }>(charge, grant.actor, Math.floor(now / 60_000)).one();
    const answer = calls > CALLS_PER_MINUTE ? { refusal: "QUOTA_EXCEEDED" } : this.#run(grant, args);
    const audited = [grant.site, now, grant.actor, grant.name, grant.client, grant.operation, "refusal" in answer ? answer.refusal : null, args.id ?? ""];
    this.#sql.exec("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", ...audited);
    return answer;
  }

  alarm(): void {
    this.#hasAlarm = false;
    this.#index();
  }

  #run(grant: Grant, args: Edit & { query: string }): Answer {
    if (grant.operation === "search") return this.#search(args.query);
    const [row] = this.#sql.exec<Row>(`SELECT items.*, fields, sections, body FROM ${DRAFTS} WHERE site = ? AND id = ?`, grant.site, args.id).toArray();
    if (!row) return { refusal: "NOT_FOUND" };
    if (grant.operation === "edit_content") return this.#edit(grant, row, args);
    const { id, title, url, type, path, draft, live } = row;
    const facts = { type, path, version: draft, state: draft === live ? "published" : "draft", live_version: live, updated_at: new Date(row.updated_at).toISOString() };
    return { result: { id, title, text: row.body, url, metadata: { ...facts, fields: JSON.parse(row.fields), sections: JSON.parse(row.sections) } } };
  }

  #edit({ name }: Grant, { key, id, path, url, draft, fields, body }: Row, { expected_version, replace }: Edit): Answer {
    if (expected_version !== draft) return { refusal: "CONFLICT" };
    for (const replacement of replace) {
      const at = body.indexOf(replacement.old);
      if (at < 0 || body.includes(replacement.old, at + 1)) return { refusal: "INVALID_ARGUMENT" };
      body = body.slice(0, at) + replacement.new + body.slice(at + replacement.old.length);
    }
    this.#save(key, draft + 1, name, fields, body);
    return { result: { id, version: draft + 1, path, url } };
  }

  #save(key: number, version: number, author: string, fields: string, body: string): void {
    const now = Date.now();
    this.#sql.exec("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", key, version, author, now, fields, JSON.stringify(sectionsOf(body)), body);
    this.#sql.exec("UPDATE items SET draft = ?, updated_at = ? WHERE key = ?", version, now, key);
    this.#sql.exec("INSERT OR IGNORE INTO unindexed VALUES (?)", key);
    if (!this.#hasAlarm) void this.ctx.storage.setAlarm(now + INDEX_DELAY_MS);
    this.#hasAlarm = true;
  }

  #index(): void {
    this.#sql.exec(`INSERT OR REPLACE INTO draft_search (rowid, title, body) SELECT key, title, body FROM ${DRAFTS} WHERE key IN unindexed`);
    this.#sql.exec("DELETE FROM unindexed");
  }

  #search(query: string): Answer {
    this.#index();
    const search = "SELECT id, items.title, url FROM draft_search(?) JOIN items ON key = draft_search.rowid ORDER BY rank LIMIT 10";
    return { result: { results: this.#sql.exec(search, JSON.stringify(query)).toArray() } };
  }
}
