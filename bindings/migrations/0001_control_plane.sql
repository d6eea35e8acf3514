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

-- Only a member or a first owner.
CREATE TABLE people (
  -- Made from the issuer and the subject, so that someone who returns has their old id in the audit logs.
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
  person TEXT REFERENCES people DEFERRABLE INITIALLY DEFERRED,
  PRIMARY KEY (site, email),
  UNIQUE (person, site)
) STRICT, WITHOUT ROWID;
CREATE INDEX invitations ON members (email) WHERE person IS NULL;

CREATE VIEW seats AS
SELECT members.person, members.site, members.role, sites.tenant, tenants.ready
FROM members JOIN sites ON sites.name = members.site JOIN tenants ON tenants.id = sites.tenant;

-- What was done here that a tenant has yet to hear of. Each is a command.
CREATE TABLE notices (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  site TEXT NOT NULL REFERENCES sites,
  -- JSON, and `null` if the gateway itself asks.
  caller TEXT NOT NULL DEFAULT 'null',
  operation TEXT NOT NULL,
  arguments TEXT NOT NULL,
  -- When it may be sent. Whoever is sending it has moved this ahead.
  due_at INTEGER NOT NULL DEFAULT 0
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
CREATE INDEX deploy_tokens_by_maker ON deploy_tokens (created_by);

CREATE TABLE sessions (
  -- Of the sign-in that began it. It is spent as long as this row lasts.
  state TEXT PRIMARY KEY,
  -- Of the cookie. Absent once they have signed out.
  digest TEXT UNIQUE,
  person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
  -- A JSON array of the addresses that the provider vouched for at this sign-in.
  verified_emails TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_person ON sessions (person, expires_at);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE oauth_clients (
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  -- A JSON array.
  redirect_uris TEXT NOT NULL,
  secret_digest TEXT,
  -- The first person to allow it. Others may share it, so it outlives them.
  allowed_by TEXT,
  expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX oauth_clients_by_expiry ON oauth_clients (expires_at);
CREATE INDEX oauth_clients_by_person ON oauth_clients (allowed_by, expires_at) WHERE allowed_by NOTNULL;

-- A person's consent to a client. Revoking one deletes it.
CREATE TABLE oauth_grants (
  id TEXT PRIMARY KEY,
  person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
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
