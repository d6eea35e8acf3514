-- Who exists and what they may do. Times are seconds since the Unix epoch.
-- Nothing here can be used as a credential: tokens are sealed with a key, or kept as digests.

CREATE TABLE tenants (
  id TEXT PRIMARY KEY,
  ready INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE sites (
  name TEXT PRIMARY KEY,
  tenant TEXT NOT NULL REFERENCES tenants
) STRICT, WITHOUT ROWID;
CREATE INDEX sites_by_tenant ON sites (tenant);

-- Only someone who was invited. They stay after they leave, so that each has one id in the audit logs.
CREATE TABLE people (
  id TEXT PRIMARY KEY,
  issuer TEXT NOT NULL,
  subject TEXT NOT NULL,
  -- For others to read. It identifies no one.
  email TEXT NOT NULL,
  -- The FIRST_OWNER_EMAIL that this person claimed.
  first_owner_of TEXT UNIQUE,
  UNIQUE (issuer, subject)
) STRICT, WITHOUT ROWID;

CREATE TABLE members (
  site TEXT NOT NULL REFERENCES sites,
  email TEXT NOT NULL,
  role TEXT NOT NULL,
  -- Absent while this is only an invitation.
  person TEXT REFERENCES people,
  PRIMARY KEY (site, email),
  UNIQUE (person, site)
) STRICT, WITHOUT ROWID;
CREATE INDEX invitations ON members (email) WHERE person IS NULL;

CREATE VIEW seats AS
SELECT members.person, members.site, members.role, sites.tenant, tenants.ready
FROM members JOIN sites ON sites.name = members.site JOIN tenants ON tenants.id = sites.tenant;

-- Lost roles that the tenant has yet to hear of.
CREATE TABLE cancellations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  site TEXT NOT NULL REFERENCES sites,
  person TEXT NOT NULL,
  role TEXT,
  attempts INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE deploy_tokens (
  site TEXT NOT NULL REFERENCES sites,
  label TEXT NOT NULL,
  id TEXT NOT NULL,
  digest TEXT NOT NULL UNIQUE,
  may_publish INTEGER NOT NULL,
  may_export_drafts INTEGER NOT NULL,
  created_by TEXT NOT NULL REFERENCES people,
  expires_at INTEGER NOT NULL,
  PRIMARY KEY (site, label)
) STRICT, WITHOUT ROWID;
CREATE INDEX deploy_tokens_by_expiry ON deploy_tokens (expires_at);

CREATE TABLE sessions (
  digest TEXT PRIMARY KEY,
  person TEXT NOT NULL REFERENCES people,
  -- A JSON array of the addresses that the provider vouched for at this sign-in.
  verified_emails TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_person ON sessions (person, expires_at);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- Each finished sign-in's `state`, until it would have expired anyway.
CREATE TABLE spent_states (
  state TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE oauth_clients (
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  -- A JSON array.
  redirect_uris TEXT NOT NULL,
  secret_digest TEXT,
  -- Whether anyone has ever allowed it.
  allowed INTEGER NOT NULL DEFAULT 0,
  expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX oauth_clients_by_expiry ON oauth_clients (allowed, expires_at);

-- A person's consent to a client. Revoking one deletes it.
CREATE TABLE oauth_grants (
  id TEXT PRIMARY KEY,
  person TEXT NOT NULL REFERENCES people,
  client_name TEXT NOT NULL,
  -- Absent for the admin API, which spans the person's sites.
  site TEXT REFERENCES sites,
  scopes TEXT NOT NULL,
  -- The code is generation 0, and each refresh token is one more than what it was exchanged for.
  generation INTEGER NOT NULL DEFAULT 0,
  -- A JSON array of when the last few generations were spent, oldest first.
  spent_at TEXT NOT NULL DEFAULT '[]',
  -- The last call or refresh, to within a few minutes.
  used_at INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX oauth_grants_by_person ON oauth_grants (person, created_at);
CREATE INDEX oauth_grants_by_expiry ON oauth_grants (expires_at);
