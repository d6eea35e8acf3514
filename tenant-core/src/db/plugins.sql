CREATE TABLE plugins (
    site TEXT NOT NULL,
    name TEXT NOT NULL,
    is_enabled INTEGER NOT NULL,
    -- The signed file, as JSON.
    artifact TEXT NOT NULL,
    UNIQUE (site, name)
);

-- Every version of every record. They are no items, so nothing that reads pages can reach them.
CREATE TABLE plugin_records (
    site TEXT NOT NULL,
    plugin TEXT NOT NULL,
    collection TEXT NOT NULL,
    id TEXT NOT NULL,
    version INTEGER NOT NULL,
    -- Counts the plugin's records in the order of their making.
    number INTEGER NOT NULL,
    is_draft INTEGER NOT NULL,
    is_live INTEGER NOT NULL,
    caller TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    -- The analyzer's terms for a draft's readable fields, once a search has worked them out.
    terms TEXT,
    fields TEXT NOT NULL,
    UNIQUE (site, plugin, id, version)
);
CREATE INDEX plugin_drafts ON plugin_records (site, plugin, collection, number) WHERE is_draft;
CREATE INDEX live_plugin_records ON plugin_records (site, plugin, number) WHERE is_live;

-- Plugins that the public copy has yet to look at. One that changes again gets a new number.
CREATE TABLE public_plugin_changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    site TEXT NOT NULL,
    plugin TEXT NOT NULL,
    -- Whether what KV has of it may be served meanwhile.
    is_servable INTEGER NOT NULL,
    UNIQUE (site, plugin)
);
