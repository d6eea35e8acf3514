-- A publication. These name items by id, and hold no page's text and no reader's address.

-- The last number given out under each prefix. A purge does not free one.
CREATE TABLE serials (
    site TEXT NOT NULL,
    prefix TEXT NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (site, prefix)
) WITHOUT ROWID;

CREATE TABLE generations (
    site TEXT NOT NULL,
    id TEXT NOT NULL,
    topic TEXT NOT NULL,
    status TEXT NOT NULL,
    caller TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    -- Why the last attempt failed.
    problem TEXT,
    -- These two are set when it is done.
    issue TEXT,
    provenance TEXT,
    UNIQUE (site, id)
);
CREATE INDEX generations_by_topic ON generations (site, topic);
CREATE INDEX generations_by_issue ON generations (site, issue);
CREATE INDEX generations_failed ON generations (site, created_at) WHERE status = 'failed';

CREATE TABLE campaigns (
    site TEXT NOT NULL,
    id TEXT NOT NULL,
    issue TEXT NOT NULL,
    version INTEGER NOT NULL,
    list TEXT NOT NULL,
    list_id INTEGER NOT NULL,
    send_at INTEGER NOT NULL,
    time_zone TEXT NOT NULL,
    -- The actor who asked for it, and the caller who stood behind it.
    asker TEXT NOT NULL,
    caller TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    step TEXT NOT NULL DEFAULT 'create_draft',
    -- Mailjet's id.
    draft_id INTEGER,
    -- Null as long as Mailjet cannot have scheduled it. Until this time, a call that went unanswered may yet do so.
    unsure_until INTEGER,
    -- How often in a row the job has had to wait and try again.
    retries INTEGER NOT NULL DEFAULT 0,
    problem TEXT,
    abort_reason TEXT,
    UNIQUE (site, id)
);
-- An issue goes to a list once.
CREATE UNIQUE INDEX campaigns_once ON campaigns (site, issue, list_id) WHERE state NOT IN ('failed', 'aborted');
CREATE INDEX campaigns_by_issue ON campaigns (site, issue);
CREATE INDEX campaigns_in_trouble ON campaigns (site) WHERE problem IS NOT NULL;

CREATE TABLE campaign_attempts (
    site TEXT NOT NULL,
    campaign TEXT NOT NULL,
    number INTEGER NOT NULL,
    step TEXT NOT NULL,
    at INTEGER NOT NULL,
    -- Null from before the call leaves until its answer is stored.
    outcome TEXT,
    problem TEXT,
    PRIMARY KEY (site, campaign, number)
) WITHOUT ROWID;
