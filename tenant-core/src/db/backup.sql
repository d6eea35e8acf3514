-- A backup that is being read.
CREATE TABLE backups (
    site TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    touched_at INTEGER NOT NULL
) WITHOUT ROWID;

-- Its copy of the rows that could change meanwhile. `cells` is a JSON list.
CREATE TABLE backup_rows (
    site TEXT NOT NULL,
    cells TEXT NOT NULL
);
CREATE INDEX backup_rows_by_site ON backup_rows (site);

-- A restore that is being sent, or waits for a person. Its rows are in their own tables, under another site name.
CREATE TABLE restores (
    site TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    records INTEGER NOT NULL,
    touched_at INTEGER NOT NULL
) WITHOUT ROWID;
