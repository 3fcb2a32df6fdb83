-- A filled store at format version 1.
PRAGMA journal_mode = WAL;
CREATE TABLE breakers (
  host TEXT NOT NULL, source TEXT NOT NULL,
  opened_at_ms INTEGER NOT NULL, successes INTEGER NOT NULL, failures_ms TEXT NOT NULL,
  PRIMARY KEY (host, source)
) STRICT;
CREATE TABLE reads (
  host TEXT NOT NULL, source TEXT NOT NULL, class TEXT NOT NULL,
  at_ms INTEGER NOT NULL, took_us INTEGER NOT NULL, ok INTEGER NOT NULL
) STRICT;
CREATE INDEX reads_by_source ON reads (host, source, class, at_ms);
CREATE INDEX reads_by_time ON reads (at_ms);
INSERT INTO breakers VALUES ('local', 'docker', 1772355600000, 1, '[1772355590000,1772355600000]');
INSERT INTO reads VALUES
  ('local', 'docker', 'status', 1772355500000, 1800, 1),
  ('local', 'docker', 'status', 1772355550000, 2100, 1),
  ('local', 'docker', 'status', 1772355600000, 5000000, 0);
PRAGMA user_version = 1;
