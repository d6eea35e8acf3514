-- Times are milliseconds since the Unix epoch. A `caller` is JSON: actor, name, client and channel.

CREATE TABLE sites (
    name TEXT PRIMARY KEY,
    policy TEXT NOT NULL
) WITHOUT ROWID;

-- Content

CREATE TABLE items (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    site TEXT NOT NULL,
    id TEXT NOT NULL,
    -- Null while no type in the policy holds its path.
    type TEXT,
    draft INTEGER NOT NULL,
    live INTEGER,
    -- Counts publishes and unpublishes. A confirmation is bound to it.
    releases INTEGER NOT NULL DEFAULT 0,
    -- Who last changed `live`: 'import' or 'person'.
    released_by TEXT,
    -- The draft lacks a change that is live, and the two could not be merged.
    conflicted INTEGER NOT NULL DEFAULT 0,
    -- The version that the last import brought.
    imported INTEGER,
    -- The time of the commit that last changed or removed its file, where an import knew it.
    committed_at INTEGER,
    -- Null while its file is for the site. Else what `releases` was when the file became a draft.
    withheld_since INTEGER DEFAULT 0,
    -- The version that an import last took down.
    taken_down INTEGER,
    -- These describe the draft.
    path TEXT NOT NULL,
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    locale TEXT,
    translation_key TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    UNIQUE (site, id)
);
CREATE INDEX items_by_path ON items (site, path);
CREATE INDEX items_by_translation ON items (site, translation_key);
-- NOCASE also keeps SQLite from choosing this for the `type IN (…)` that every read has.
CREATE INDEX items_by_type ON items (site, type COLLATE NOCASE, path);
CREATE INDEX items_by_locale ON items (site, locale COLLATE NOCASE, path) WHERE locale IS NOT NULL;
CREATE INDEX items_waiting ON items (site, path) WHERE live IS NOT draft;
CREATE INDEX items_published ON items (site, path) WHERE live IS draft;
CREATE INDEX items_unpublished ON items (site) WHERE live IS NULL AND released_by = 'person';

-- A name for what is live on a site, which no other state has had.
CREATE TABLE revisions (
    site TEXT PRIMARY KEY,
    revision TEXT NOT NULL
) WITHOUT ROWID;
CREATE TRIGGER revision_follows_a_release AFTER UPDATE OF releases, site ON items
BEGIN
    INSERT OR REPLACE INTO revisions VALUES (new.site, hex(randomblob(16)));
END;
CREATE TRIGGER revision_follows_a_purge AFTER DELETE ON items
BEGIN
    INSERT OR REPLACE INTO revisions SELECT name, hex(randomblob(16)) FROM sites WHERE name = old.site;
END;

-- The newest commit that was imported for a folder, a file, or with '' the whole site.
CREATE TABLE imported_parts (
    site TEXT NOT NULL,
    part TEXT NOT NULL,
    committed_at INTEGER NOT NULL,
    PRIMARY KEY (site, part)
) WITHOUT ROWID;

CREATE TABLE versions (
    item INTEGER NOT NULL,
    number INTEGER NOT NULL,
    site TEXT NOT NULL,
    -- A JSON list of the versions whose changes this one has. It was made from the first.
    parents TEXT NOT NULL,
    origin TEXT NOT NULL,
    plan TEXT,
    -- The version that a restore copied.
    restored INTEGER,
    caller TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    path TEXT NOT NULL,
    discoverable INTEGER NOT NULL,
    digest TEXT NOT NULL,
    -- Last, so that reading the other columns never walks its overflow pages.
    source TEXT NOT NULL,
    UNIQUE (item, number)
);
CREATE INDEX versions_by_site ON versions (site);
-- The site's history leaves out first imports, which are most of a large site's versions.
CREATE INDEX changes_by_site ON versions (site) WHERE NOT (origin = 'import' AND number = 1);
CREATE INDEX changes_by_author ON versions (site, (caller ->> 'name') COLLATE NOCASE)
    WHERE NOT (origin = 'import' AND number = 1);

-- Every path that an item has had, in lower case. No other item can take one, so neither a move
-- nor a restore can ever collide.
CREATE TABLE paths (
    site TEXT NOT NULL,
    path TEXT NOT NULL,
    item INTEGER NOT NULL,
    PRIMARY KEY (site, path)
) WITHOUT ROWID;
CREATE INDEX paths_by_item ON paths (item);

-- The URLs that lead to an item: its draft's, its live version's, and those it was once live at.
CREATE TABLE addresses (
    site TEXT NOT NULL,
    -- The URL without the differences that servers ignore.
    lookup TEXT NOT NULL,
    item INTEGER NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('draft', 'live', 'moved')),
    is_alias INTEGER NOT NULL,
    url TEXT NOT NULL,
    PRIMARY KEY (site, lookup, item, kind)
) WITHOUT ROWID;
CREATE INDEX addresses_by_item ON addresses (item);

CREATE TABLE reviews (
    item INTEGER NOT NULL,
    version INTEGER NOT NULL,
    site TEXT NOT NULL,
    verdict TEXT NOT NULL,
    caller TEXT NOT NULL,
    note TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (item, version)
) WITHOUT ROWID;
CREATE INDEX reviews_by_site ON reviews (site);

-- Holds the analyzer's terms for the readable fields of current drafts.
CREATE VIRTUAL TABLE draft_search USING fts5 (
    title, headings, body, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_+#'"
);
-- Holds a digest of each place that those fields link to.
CREATE VIRTUAL TABLE draft_links USING fts5 (
    targets, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
CREATE TABLE unindexed_drafts (
    site TEXT NOT NULL,
    item INTEGER NOT NULL,
    PRIMARY KEY (site, item)
) WITHOUT ROWID;

-- Plans

CREATE TABLE plans (
    site TEXT NOT NULL,
    id TEXT NOT NULL,
    caller TEXT NOT NULL,
    intent TEXT NOT NULL,
    model TEXT,
    digest TEXT NOT NULL,
    policy_digest TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    applied_at INTEGER,
    is_quick_fix INTEGER NOT NULL,
    UNIQUE (site, id)
);
CREATE INDEX plans_applied ON plans (site) WHERE applied_at IS NOT NULL;
CREATE INDEX plans_unapplied ON plans (site) WHERE applied_at IS NULL;

CREATE TABLE plan_steps (
    site TEXT NOT NULL,
    plan TEXT NOT NULL,
    item_id TEXT NOT NULL,
    -- Null for a new page.
    base INTEGER,
    -- Applying sets `saved` and moves `source` into that version.
    saved INTEGER,
    is_authored INTEGER NOT NULL,
    -- Of an undo: a JSON list of the versions that wrote the words which it brings back.
    revived TEXT,
    path TEXT NOT NULL,
    source TEXT,
    UNIQUE (site, plan, item_id)
);

-- The guard

CREATE TABLE requests (
    site TEXT NOT NULL,
    id TEXT NOT NULL,
    status TEXT NOT NULL,
    operation TEXT NOT NULL,
    title TEXT NOT NULL,
    caller TEXT NOT NULL,
    decider TEXT,
    -- The live state that a schedule was agreed against.
    shown TEXT,
    message TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    -- When it expires, while pending; when it runs, while scheduled; else when it ended.
    due_at INTEGER NOT NULL,
    arguments TEXT NOT NULL,
    UNIQUE (site, id)
);
CREATE INDEX requests_by_status ON requests (site, status, due_at);

CREATE TABLE spent_grants (
    expires_at INTEGER NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (expires_at, id)
) WITHOUT ROWID;

CREATE TABLE quotas (
    actor TEXT NOT NULL,
    channel TEXT NOT NULL,
    minute INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    PRIMARY KEY (actor, channel)
) WITHOUT ROWID;

CREATE TABLE idempotency_keys (
    site TEXT NOT NULL,
    actor TEXT NOT NULL,
    key TEXT NOT NULL,
    call TEXT NOT NULL,
    result TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (site, actor, key)
) WITHOUT ROWID;

CREATE TABLE audit (
    site TEXT NOT NULL,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    name TEXT NOT NULL,
    client TEXT NOT NULL,
    channel TEXT NOT NULL,
    operation TEXT NOT NULL,
    refused TEXT,
    detail TEXT NOT NULL,
    PRIMARY KEY (site, number)
) WITHOUT ROWID;
-- Only a purge touches a row again, and only its free text.
CREATE TRIGGER audit_is_append_only BEFORE UPDATE OF site, number, at, actor, channel, operation, refused ON audit
BEGIN
    SELECT RAISE(ABORT, 'the audit log is append-only');
END;

-- These two index the audit log. They are filled in batches, so a call writes only its own row.
CREATE TABLE audit_hours (
    site TEXT NOT NULL,
    -- Since the Unix epoch.
    hour INTEGER NOT NULL,
    first_number INTEGER NOT NULL,
    last_number INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    refusals INTEGER NOT NULL,
    PRIMARY KEY (site, hour)
) WITHOUT ROWID;
CREATE INDEX audit_hours_by_number ON audit_hours (site, last_number);

CREATE TABLE audit_lookup (
    site TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    operation TEXT NOT NULL,
    is_refused INTEGER NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (site, name, operation, is_refused, number)
) WITHOUT ROWID;
CREATE INDEX audit_lookup_by_operation ON audit_lookup (site, operation, is_refused, number);

CREATE TRIGGER audit_index_follows_a_purge AFTER UPDATE OF name ON audit
BEGIN
    UPDATE audit_lookup SET name = new.name WHERE site = old.site AND name = old.name AND operation = old.operation
        AND is_refused = (old.refused IS NOT NULL) AND number = old.number;
END;
CREATE TRIGGER audit_index_forgets AFTER DELETE ON audit
BEGIN
    DELETE FROM audit_lookup WHERE site = old.site AND name = old.name AND operation = old.operation
        AND is_refused = (old.refused IS NOT NULL) AND number = old.number;
    DELETE FROM audit_hours WHERE site = old.site AND last_number = old.number;
END;

CREATE TABLE jobs (
    job TEXT PRIMARY KEY,
    due_at INTEGER NOT NULL,
    -- Counts how often it was asked for, so that asking while it runs is never lost.
    asked INTEGER NOT NULL DEFAULT 1,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT
) WITHOUT ROWID;
CREATE INDEX jobs_by_time ON jobs (due_at);

CREATE TABLE webhook_secrets (
    site TEXT PRIMARY KEY,
    -- In base64.
    key TEXT NOT NULL
) WITHOUT ROWID;

-- The public copy

CREATE TABLE public_sites (
    site TEXT PRIMARY KEY,
    -- Null, or whether earlier generations may be served meanwhile: 0 or 1.
    rebuild INTEGER,
    -- That rebuild moves the copy to the newest format.
    is_reindex INTEGER NOT NULL DEFAULT 0,
    -- The manifest in KV lacks something that the ledger has.
    is_stale INTEGER NOT NULL DEFAULT 0,
    ledger TEXT
) WITHOUT ROWID;

-- Pages that the public copy has yet to look at. A page that changes again gets a new number.
CREATE TABLE public_changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    site TEXT NOT NULL,
    item INTEGER NOT NULL UNIQUE
);
CREATE INDEX public_changes_by_site ON public_changes (site, number);

-- Where each public page is. `bytes` is the size of its source.
CREATE TABLE public_pages (
    item INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    id TEXT NOT NULL,
    segment INTEGER NOT NULL,
    page INTEGER NOT NULL,
    bytes INTEGER NOT NULL
);
CREATE INDEX public_pages_by_segment ON public_pages (site, segment);

-- Every blob that KV may have. One with neither `segment` nor `delete_at` waits for the manifest
-- that drops it.
CREATE TABLE public_blobs (
    site TEXT NOT NULL,
    id INTEGER NOT NULL,
    -- The current segment that it is, or that it is a pack of.
    segment INTEGER,
    -- Of a pack that is known to be written, and that a new segment may share.
    digest TEXT,
    delete_at INTEGER,
    PRIMARY KEY (site, id)
) WITHOUT ROWID;
CREATE INDEX public_blobs_by_segment ON public_blobs (site, segment, delete_at);
CREATE INDEX public_blobs_by_digest ON public_blobs (site, digest);
