#include "catalog/migrations.h"

#include <array>

namespace wharf {
namespace {

constexpr const char* kVersion1 = R"(
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO facts VALUES ('identity', lower(hex(randomblob(8))));

CREATE TABLE objects (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  path TEXT NOT NULL UNIQUE,
  folder TEXT NOT NULL,
  name TEXT NOT NULL,
  owner INTEGER NOT NULL,           -- a user, who may be gone; 0 for the command line
  definition TEXT NOT NULL,
  secrets TEXT NOT NULL,            -- encrypted
  version INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  next_run_at INTEGER);
CREATE INDEX objects_by_folder ON objects (folder, path);
CREATE INDEX objects_by_kind ON objects (kind, path);
CREATE INDEX objects_by_next_run ON objects (next_run_at) WHERE next_run_at IS NOT NULL;
CREATE UNIQUE INDEX connections_by_name ON objects (name) WHERE kind = 'connection';

-- What Qubole's API calls a connection: its id, unless an admin has chosen that or another number.
CREATE TABLE connection_numbers (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  object INTEGER NOT NULL UNIQUE REFERENCES objects ON DELETE CASCADE);
CREATE TRIGGER number_connection AFTER INSERT ON objects WHEN new.kind = 'connection' BEGIN
  INSERT INTO connection_numbers
  VALUES (iif(new.id IN (SELECT number FROM connection_numbers), NULL, new.id), new.id);
END;

CREATE TABLE uses (
  object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
  input INTEGER NOT NULL REFERENCES objects DEFERRABLE INITIALLY DEFERRED,
  PRIMARY KEY (object, input)) WITHOUT ROWID;
CREATE INDEX uses_by_input ON uses (input);

CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
  status TEXT NOT NULL,
  cause TEXT NOT NULL,
  user TEXT,
  origin INTEGER,                   -- the run that began its chain of triggers
  host TEXT,                        -- the lock file of a `wharf run` that will start it
  arguments TEXT NOT NULL,
  tries INTEGER NOT NULL DEFAULT 0,
  not_before INTEGER NOT NULL DEFAULT 0,
  is_cancelled INTEGER NOT NULL DEFAULT 0,
  is_committing INTEGER NOT NULL DEFAULT 0,
  queued_at INTEGER NOT NULL,
  started_at INTEGER,
  ended_at INTEGER,
  rows INTEGER,
  rejected INTEGER,
  report TEXT);
CREATE INDEX runs_by_object ON runs (object);
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_by_object_and_status ON runs (object, status);
CREATE INDEX runs_by_origin ON runs (origin);
CREATE INDEX runs_by_host ON runs (host) WHERE host IS NOT NULL;
CREATE INDEX runs_by_end ON runs (ended_at);

CREATE TABLE commands (
  run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
  object INTEGER NOT NULL UNIQUE REFERENCES objects ON DELETE CASCADE,
  user INTEGER NOT NULL,
  name TEXT,
  tags TEXT NOT NULL,
  label TEXT NOT NULL,
  request TEXT NOT NULL,
  macros TEXT NOT NULL,
  nominal_time INTEGER NOT NULL);

CREATE TABLE results (
  run INTEGER PRIMARY KEY,
  object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
  made_at INTEGER NOT NULL,
  was_exported INTEGER NOT NULL DEFAULT 0);
CREATE INDEX results_by_object ON results (object);

CREATE TABLE parts (
  id INTEGER PRIMARY KEY,
  object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
  sheet TEXT NOT NULL,
  run INTEGER NOT NULL,
  number INTEGER NOT NULL,          -- of an increment; 0 for a whole sheet
  started_at INTEGER NOT NULL,
  file TEXT NOT NULL,
  rows INTEGER NOT NULL,
  columns TEXT NOT NULL);
CREATE INDEX parts_by_sheet ON parts (object, sheet, number, run);

CREATE TABLE series (
  object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
  sheet TEXT NOT NULL,
  epoch TEXT NOT NULL,
  identity TEXT NOT NULL,
  position TEXT NOT NULL,
  columns TEXT NOT NULL,
  last_number INTEGER NOT NULL,
  last_run INTEGER NOT NULL,
  is_read_whole INTEGER NOT NULL,
  has_gaps INTEGER NOT NULL,
  PRIMARY KEY (object, sheet));

CREATE TABLE marks (
  object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
  sheet TEXT NOT NULL,
  epoch TEXT NOT NULL,              -- of the series that it reads
  number INTEGER NOT NULL,          -- the last increment taken whole
  rows INTEGER NOT NULL,            -- taken of the next
  aim TEXT NOT NULL,
  PRIMARY KEY (object, sheet));

CREATE TABLE deliveries (
  job INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  is_in_doubt INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (job, result));
CREATE INDEX deliveries_by_result ON deliveries (result);

CREATE TABLE chores (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  object INTEGER NOT NULL,
  due_at INTEGER NOT NULL,
  UNIQUE (due_at, object));

CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  recipient TEXT NOT NULL,
  tries INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER NOT NULL);
CREATE INDEX outbox_by_run ON outbox (run);

CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  password TEXT,
  created_at INTEGER NOT NULL);
CREATE TABLE groups (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE);
CREATE TABLE roles (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  policies TEXT);                   -- Qubole's, where its grants were made from them
CREATE TABLE members (
  user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
  "group" TEXT NOT NULL REFERENCES groups (name) ON UPDATE CASCADE ON DELETE CASCADE,
  PRIMARY KEY (user, "group"));
CREATE TABLE group_roles (
  "group" TEXT NOT NULL REFERENCES groups (name) ON UPDATE CASCADE ON DELETE CASCADE,
  role TEXT NOT NULL REFERENCES roles (name) ON UPDATE CASCADE ON DELETE CASCADE,
  PRIMARY KEY ("group", role));
CREATE TABLE grants (
  role TEXT NOT NULL REFERENCES roles (name) ON UPDATE CASCADE ON DELETE CASCADE,
  object INTEGER REFERENCES objects ON DELETE CASCADE,  -- NULL for the top folder
  action TEXT NOT NULL);
CREATE INDEX grants_by_role ON grants (role);
CREATE INDEX grants_by_object ON grants (object);
INSERT INTO groups (name) VALUES ('system-admin'), ('system-user'), ('viewer');
INSERT INTO roles (name) VALUES ('admin'), ('user'), ('viewer');
INSERT INTO group_roles VALUES ('system-admin', 'admin'), ('system-user', 'user'), ('viewer', 'viewer');
INSERT INTO grants VALUES ('admin', NULL, 'administer'), ('user', NULL, 'edit'), ('user', NULL, 'run'),
  ('user', NULL, 'download'), ('user', NULL, 'use'), ('viewer', NULL, 'view'), ('viewer', NULL, 'download');

CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  hash TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  user INTEGER REFERENCES users ON DELETE CASCADE,
  object INTEGER REFERENCES objects ON DELETE CASCADE,
  label TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  expires_at INTEGER);
CREATE INDEX tokens_by_object ON tokens (object);
)";

}  // namespace

std::span<const char* const> Migrations() {
  static constexpr std::array kSteps = {kVersion1};
  return kSteps;
}

}  // namespace wharf
