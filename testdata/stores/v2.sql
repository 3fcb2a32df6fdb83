-- A filled store at format version 2.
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
CREATE TABLE audit (
  seq INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL, hash TEXT NOT NULL,
  action TEXT AS (record ->> 'id'), event TEXT AS (record ->> 'event'), time TEXT AS (record ->> 'time')
) STRICT;
CREATE INDEX audit_by_action ON audit (action);
CREATE INDEX audit_by_event ON audit (event, time);
CREATE UNIQUE INDEX audit_acts_once ON audit (action) WHERE event = 'intent';
CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_is_not_cut BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
INSERT INTO reads (host, source, class, at_ms, took_us, ok) VALUES
  ('local', 'systemd', 'status', 1798211376065, 3109, 1),
  ('local', 'systemd', 'status', 1798211376068, 2103, 1),
  ('local', 'systemd', 'status', 1798211376070, 2215, 1),
  ('local', 'systemd', 'status', 1798211376072, 2412, 1),
  ('local', 'systemd', 'status', 1798211376076, 4095, 1),
  ('local', 'systemd', 'status', 1798211376079, 2599, 1);
INSERT INTO audit (seq, record, hash) VALUES
  (1, '{"seq":1,"time":"2026-12-25T15:09:36.054Z","id":"gdnvlrszx4","event":"refused","who":"root (guardian call)","tool":"systemd_stop","targets":["nginx"],"decision":"deny","rule":"permissions.start_stop","reason":"permissions.start_stop is off. The operator can set it to ask or allow in the config, or set SYSTEMD_MCP_ALLOW_START_STOP=1.","steps":[{"asked":"nginx","type":"unit","name":"nginx.service","verbs":["stop"],"running":false,"touches":[]}]}', 'eed80653cac4771bd7887fe452bccc3784e5459ffa97203614e11ef9dc12bef5'),
  (2, '{"seq":2,"time":"2026-12-25T15:09:36.080Z","id":"74ytsrz4pj","event":"asked","who":"root (guardian call)","tool":"systemd_restart","targets":["nginx"],"decision":"ask","rule":"permissions.restart","steps":[{"asked":"nginx","type":"unit","name":"nginx.service","verbs":["restart"],"running":true,"touches":[{"verb":"restart","name":"nginx.service"}]}],"until":"2026-12-25T15:24:36.080Z","origin":{"config":"","variables":["SYSTEMD_MCP_ALLOW_RESTART=ask"]}}', 'e759b18de193f589aaf56012b9d617fdd9cd9b65dcbeb401150cbbe28d4db66e'),
  (3, '{"seq":3,"time":"2026-12-25T15:09:36.111Z","id":"74ytsrz4pj","event":"approved","who":"root (guardian call)","tool":"systemd_restart","targets":["nginx"],"decision":"ask","rule":"permissions.restart","approver":"root","steps":[{"asked":"nginx","type":"unit","name":"nginx.service","verbs":["restart"],"running":true,"touches":[{"verb":"restart","name":"nginx.service"}]}],"until":"2026-12-25T15:24:36.080Z","origin":{"config":"","variables":["SYSTEMD_MCP_ALLOW_RESTART=ask"]}}', '8b77c8d3cde724a68e67ffaffb5a607fec50f9cee58d75d51c94de4a1a715863'),
  (4, '{"seq":4,"time":"2026-12-25T15:09:36.111Z","id":"74ytsrz4pj","event":"intent","who":"root (guardian call)","tool":"systemd_restart","targets":["nginx"],"decision":"ask","rule":"permissions.restart","approver":"root","steps":[{"asked":"nginx","type":"unit","name":"nginx.service","verbs":["restart"],"running":true,"touches":[{"verb":"restart","name":"nginx.service"}]}],"until":"2026-12-25T15:10:29.111Z","pid":3744}', '0c389d85478f3702cbfb1405e816e83e14f42f195728d035ece56cf406db35e5'),
  (5, '{"seq":5,"time":"2026-12-25T15:09:39.195Z","id":"74ytsrz4pj","event":"outcome","who":"root (guardian call)","tool":"systemd_restart","targets":["nginx"],"decision":"ask","rule":"permissions.restart","approver":"root","steps":[{"asked":"nginx","type":"unit","name":"nginx.service","verbs":["restart"],"running":true,"touches":[{"verb":"restart","name":"nginx.service"}]}],"outcomes":[{"success":true,"status":"DONE","action":"restarted","state":"active (running)"}]}', 'b2dca336564b40214ca82b5b1f5654b5851e89f0fbb0081779c5eac9e1a714df');
PRAGMA user_version = 2;
