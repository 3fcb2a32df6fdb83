-- A filled store at format version 4.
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
CREATE TABLE watches (
  id INTEGER PRIMARY KEY, host TEXT NOT NULL, from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL, interval_ms INTEGER NOT NULL
) STRICT;
CREATE TABLE series (
  id INTEGER PRIMARY KEY AUTOINCREMENT, host TEXT NOT NULL, metric TEXT NOT NULL, subject TEXT NOT NULL,
  first_s INTEGER NOT NULL, last_s INTEGER NOT NULL, UNIQUE (host, metric, subject)
) STRICT;
CREATE INDEX series_by_time ON series (host, last_s);
CREATE TABLE points (
  host TEXT NOT NULL, step INTEGER NOT NULL, at INTEGER NOT NULL, series INTEGER NOT NULL,
  count INTEGER NOT NULL, total REAL NOT NULL, least REAL NOT NULL, most REAL NOT NULL,
  PRIMARY KEY (host, step, at, series)
) STRICT, WITHOUT ROWID;
CREATE TABLE incidents (
  id TEXT PRIMARY KEY, host TEXT NOT NULL, opened TEXT NOT NULL, closed TEXT, severity TEXT NOT NULL, record TEXT NOT NULL
) STRICT;
CREATE INDEX incidents_by_end ON incidents (host, closed, opened, severity);
CREATE TABLE outbox (
  seq INTEGER PRIMARY KEY AUTOINCREMENT, host TEXT NOT NULL, endpoint TEXT NOT NULL, id TEXT NOT NULL, alert TEXT NOT NULL, UNIQUE (endpoint, id)
) STRICT;
CREATE TABLE announced (host TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT;
CREATE TABLE tokens (hash TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, created TEXT NOT NULL, revoked TEXT) STRICT;
CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked IS NULL;
CREATE TABLE runs (
  id TEXT PRIMARY KEY, version INTEGER NOT NULL DEFAULT 1, updated TEXT NOT NULL, ended INTEGER NOT NULL,
  steps INTEGER NOT NULL DEFAULT 0, tokens INTEGER NOT NULL DEFAULT 0, cost REAL NOT NULL DEFAULT 0, state TEXT NOT NULL
) STRICT;
CREATE TABLE steps (run TEXT NOT NULL, number INTEGER NOT NULL, step TEXT NOT NULL, PRIMARY KEY (run, number)) STRICT;
CREATE TABLE trust (
  seq INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT NOT NULL, run TEXT NOT NULL,
  event TEXT NOT NULL, delta INTEGER NOT NULL, reason TEXT NOT NULL, time TEXT NOT NULL
) STRICT;
CREATE INDEX trust_by_agent ON trust (agent);
CREATE TRIGGER trust_is_not_changed BEFORE UPDATE ON trust BEGIN SELECT RAISE(ABORT, 'the trust ledger is insert-only'); END;
CREATE TRIGGER trust_is_not_cut BEFORE DELETE ON trust BEGIN SELECT RAISE(ABORT, 'the trust ledger is insert-only'); END;
INSERT INTO reads (host, source, class, at_ms, took_us, ok) VALUES
  ('local', 'systemd', 'status', 1798214654603, 4434, 1),
  ('local', 'systemd', 'status', 1798214654607, 3713, 1),
  ('local', 'systemd', 'status', 1798214654609, 2619, 1),
  ('local', 'systemd', 'status', 1798214654614, 4670, 1),
  ('local', 'systemd', 'status', 1798214654618, 4385, 1),
  ('local', 'systemd', 'status', 1798214654623, 5071, 1);
INSERT INTO audit (seq, record, hash) VALUES
  (1, '{"seq":1,"time":"2026-12-25T16:04:14.626Z","id":"2vgmb2p2gh","event":"asked","who":"the remediation agent","run":"c6l7rrxycejx","tool":"execute_environment_fix","targets":["restart_redis"],"decision":"ask","rule":"fixes.restart_redis","steps":[{"asked":"restart_redis","type":"unit","name":"redis-server.service","verbs":["restart"],"running":false,"touches":[{"verb":"restart","name":"redis-server.service","aliases":["redis.service"]},{"verb":"start","name":"redis-server.service","aliases":["redis.service"]}]}],"until":"2026-12-25T16:19:14.626Z","origin":{"config":"/demo3/c.yaml","variables":[]}}', '748136274c0ea67ad91a418d40867486da5dc663b755982c928178b5800c26ed');
INSERT INTO watches (id, host, from_ms, to_ms, interval_ms) VALUES
  (1, 'local', 1798214654396, 1798214660336, 2000);
INSERT INTO series (id, host, metric, subject, first_s, last_s) VALUES
  (1, 'local', 'memoryUsedPercent', '', 1798214654, 1798214654),
  (2, 'local', 'loadPerCpu', '', 1798214654, 1798214654),
  (3, 'local', 'diskUsedPercent', '/', 1798214654, 1798214654),
  (4, 'local', 'diskUsedPercent', '/tmp', 1798214654, 1798214654),
  (5, 'local', 'diskUsedPercent', '/dev/shm', 1798214654, 1798214654),
  (6, 'local', 'diskUsedPercent', '/run', 1798214654, 1798214654),
  (7, 'local', 'diskUsedPercent', '/srv/data', 1798214654, 1798214654),
  (8, 'local', 'serviceMemoryBytes', 'docker.service', 1798214654, 1798214654),
  (9, 'local', 'serviceMemoryBytes', 'containerd.service', 1798214654, 1798214654),
  (10, 'local', 'cpuPercent', '', 1798214656, 1798214656);
INSERT INTO points (host, step, at, series, count, total, least, most) VALUES
  ('local', 1, 1798214654, 1, 1, 5.11468086544294386897e+00, 5.11468086544294386897e+00, 5.11468086544294386897e+00),
  ('local', 1, 1798214654, 2, 1, 20.535, 20.535, 20.535),
  ('local', 1, 1798214654, 3, 1, 31.333478476, 31.333478476, 31.333478476),
  ('local', 1, 1798214654, 4, 1, 4.041132522, 4.041132522, 4.041132522),
  ('local', 1, 1798214654, 5, 1, 0.067581803, 0.067581803, 0.067581803),
  ('local', 1, 1798214654, 6, 1, 0.002593067, 0.002593067, 0.002593067),
  ('local', 1, 1798214654, 7, 1, 42.5, 42.5, 42.5),
  ('local', 1, 1798214654, 8, 1, 49389568.0, 49389568.0, 49389568.0),
  ('local', 1, 1798214654, 9, 1, 23654400.0, 23654400.0, 23654400.0),
  ('local', 1, 1798214656, 1, 1, 5.24409116773471328798e+00, 5.24409116773471328798e+00, 5.24409116773471328798e+00),
  ('local', 1, 1798214656, 2, 1, 20.535, 20.535, 20.535),
  ('local', 1, 1798214656, 3, 1, 31.336008286, 31.336008286, 31.336008286),
  ('local', 1, 1798214656, 4, 1, 4.041132522, 4.041132522, 4.041132522),
  ('local', 1, 1798214656, 5, 1, 0.067581803, 0.067581803, 0.067581803),
  ('local', 1, 1798214656, 6, 1, 0.002593067, 0.002593067, 0.002593067),
  ('local', 1, 1798214656, 7, 1, 42.5, 42.5, 42.5),
  ('local', 1, 1798214656, 10, 1, 9.62406015037772277764e+01, 9.62406015037772277764e+01, 9.62406015037772277764e+01),
  ('local', 1, 1798214658, 1, 1, 5.09695076266182933721e+00, 5.09695076266182933721e+00, 5.09695076266182933721e+00),
  ('local', 1, 1798214658, 2, 1, 20.535, 20.535, 20.535),
  ('local', 1, 1798214658, 3, 1, 31.331962266, 31.331962266, 31.331962266),
  ('local', 1, 1798214658, 4, 1, 4.041132522, 4.041132522, 4.041132522),
  ('local', 1, 1798214658, 5, 1, 0.067581803, 0.067581803, 0.067581803),
  ('local', 1, 1798214658, 6, 1, 0.002593067, 0.002593067, 0.002593067),
  ('local', 1, 1798214658, 7, 1, 42.5, 42.5, 42.5),
  ('local', 1, 1798214658, 10, 1, 3.4586466165426422493e+01, 3.4586466165426422493e+01, 3.4586466165426422493e+01),
  ('local', 60, 1798214640, 1, 3, 1.54557227958394864946e+01, 5.09695076266182933721e+00, 5.24409116773471328798e+00),
  ('local', 60, 1798214640, 2, 3, 6.16050000000000039799e+01, 20.535, 20.535),
  ('local', 60, 1798214640, 3, 3, 94.001449028, 31.331962266, 31.336008286),
  ('local', 60, 1798214640, 4, 3, 12.123397566, 4.041132522, 4.041132522),
  ('local', 60, 1798214640, 5, 3, 0.202745409, 0.067581803, 0.067581803),
  ('local', 60, 1798214640, 6, 3, 0.007779201, 0.002593067, 0.002593067),
  ('local', 60, 1798214640, 7, 3, 127.5, 42.5, 42.5),
  ('local', 60, 1798214640, 8, 1, 49389568.0, 49389568.0, 49389568.0),
  ('local', 60, 1798214640, 9, 1, 23654400.0, 23654400.0, 23654400.0),
  ('local', 60, 1798214640, 10, 2, 1.30827067669203643161e+02, 3.4586466165426422493e+01, 9.62406015037772277764e+01),
  ('local', 300, 1798214400, 1, 3, 1.54557227958394864946e+01, 5.09695076266182933721e+00, 5.24409116773471328798e+00),
  ('local', 300, 1798214400, 2, 3, 6.16050000000000039799e+01, 20.535, 20.535),
  ('local', 300, 1798214400, 3, 3, 94.001449028, 31.331962266, 31.336008286),
  ('local', 300, 1798214400, 4, 3, 12.123397566, 4.041132522, 4.041132522),
  ('local', 300, 1798214400, 5, 3, 0.202745409, 0.067581803, 0.067581803),
  ('local', 300, 1798214400, 6, 3, 0.007779201, 0.002593067, 0.002593067),
  ('local', 300, 1798214400, 7, 3, 127.5, 42.5, 42.5),
  ('local', 300, 1798214400, 8, 1, 49389568.0, 49389568.0, 49389568.0),
  ('local', 300, 1798214400, 9, 1, 23654400.0, 23654400.0, 23654400.0),
  ('local', 300, 1798214400, 10, 2, 1.30827067669203643161e+02, 3.4586466165426422493e+01, 9.62406015037772277764e+01),
  ('local', 3600, 1798214400, 1, 3, 1.54557227958394864946e+01, 5.09695076266182933721e+00, 5.24409116773471328798e+00),
  ('local', 3600, 1798214400, 2, 3, 6.16050000000000039799e+01, 20.535, 20.535),
  ('local', 3600, 1798214400, 3, 3, 94.001449028, 31.331962266, 31.336008286),
  ('local', 3600, 1798214400, 4, 3, 12.123397566, 4.041132522, 4.041132522),
  ('local', 3600, 1798214400, 5, 3, 0.202745409, 0.067581803, 0.067581803),
  ('local', 3600, 1798214400, 6, 3, 0.007779201, 0.002593067, 0.002593067),
  ('local', 3600, 1798214400, 7, 3, 127.5, 42.5, 42.5),
  ('local', 3600, 1798214400, 8, 1, 49389568.0, 49389568.0, 49389568.0),
  ('local', 3600, 1798214400, 9, 1, 23654400.0, 23654400.0, 23654400.0),
  ('local', 3600, 1798214400, 10, 2, 1.30827067669203643161e+02, 3.4586466165426422493e+01, 9.62406015037772277764e+01),
  ('local', 86400, 1798156800, 1, 3, 1.54557227958394864946e+01, 5.09695076266182933721e+00, 5.24409116773471328798e+00),
  ('local', 86400, 1798156800, 2, 3, 6.16050000000000039799e+01, 20.535, 20.535),
  ('local', 86400, 1798156800, 3, 3, 94.001449028, 31.331962266, 31.336008286),
  ('local', 86400, 1798156800, 4, 3, 12.123397566, 4.041132522, 4.041132522),
  ('local', 86400, 1798156800, 5, 3, 0.202745409, 0.067581803, 0.067581803),
  ('local', 86400, 1798156800, 6, 3, 0.007779201, 0.002593067, 0.002593067),
  ('local', 86400, 1798156800, 7, 3, 127.5, 42.5, 42.5),
  ('local', 86400, 1798156800, 8, 1, 49389568.0, 49389568.0, 49389568.0),
  ('local', 86400, 1798156800, 9, 1, 23654400.0, 23654400.0, 23654400.0),
  ('local', 86400, 1798156800, 10, 2, 1.30827067669203643161e+02, 3.4586466165426422493e+01, 9.62406015037772277764e+01);
INSERT INTO incidents (id, host, opened, closed, severity, record) VALUES
  ('byj45ozh6n', 'local', '2026-12-25T16:04:14.587Z', NULL, 'CRITICAL', '{"id":"byj45ozh6n","state":"open","severity":"CRITICAL","kind":"UNIT_FAILED","subject":{"type":"unit","name":"redis-server.service"},"summary":"redis-server.service was killed by SIGKILL. Its log names no known fault.","openedAt":"2026-12-25T16:04:14.587Z","endedAt":null,"returns":0,"timeline":[{"time":"2026-12-25T16:04:14.587Z","event":"opened","text":"redis-server.service was killed by SIGKILL. Its log names no known fault."},{"time":"2026-12-25T16:04:14.594Z","event":"note","text":"The agent takes the finding''s own fix, restart_redis."},{"time":"2026-12-25T16:04:14.626Z","event":"approval","text":"Asked by the remediation agent: restart redis-server.service; start redis-server.service. Answer in the dashboard, or with `guardian approve 2vgmb2p2gh`."}],"finding":{"kind":"UNIT_FAILED","severity":"critical","subject":{"type":"unit","name":"redis-server.service"},"summary":"redis-server.service was killed by SIGKILL. Its log names no known fault.","log":"redis-server.log: * Ready to accept connections","since":"2026-12-25T16:04:14Z","next":{"tool":"systemd_diagnose","arguments":{"unit":"redis-server.service"}},"fix":{"tool":"execute_environment_fix","arguments":{"action":"restart_redis"},"needsApproval":true}},"unchecked":[],"remediation":{"attempts":1,"request":{"tool":"execute_environment_fix","targets":["restart_redis"]},"waiting":"2vgmb2p2gh","passedOver":"","stopped":false}}');
INSERT INTO outbox (seq, host, endpoint, id, alert) VALUES
  (1, 'local', 'chat', 'ykcbjmbxwz', '{"id":"ykcbjmbxwz","event":"opened","time":"2026-12-25T16:04:14.587Z","host":"shop","severity":"CRITICAL","title":"CRITICAL on shop: redis-server.service","text":"redis-server.service was killed by SIGKILL. Its log names no known fault.","url":null,"incident":{"id":"byj45ozh6n","state":"open","severity":"CRITICAL","kind":"UNIT_FAILED","subject":{"type":"unit","name":"redis-server.service"},"summary":"redis-server.service was killed by SIGKILL. Its log names no known fault.","openedAt":"2026-12-25T16:04:14.587Z","endedAt":null,"returns":0,"timeline":[{"time":"2026-12-25T16:04:14.587Z","event":"opened","text":"redis-server.service was killed by SIGKILL. Its log names no known fault."}]},"finding":{"kind":"UNIT_FAILED","severity":"critical","subject":{"type":"unit","name":"redis-server.service"},"summary":"redis-server.service was killed by SIGKILL. Its log names no known fault.","log":"redis-server.log: * Ready to accept connections","since":"2026-12-25T16:04:14Z","next":{"tool":"systemd_diagnose","arguments":{"unit":"redis-server.service"}},"fix":{"tool":"execute_environment_fix","arguments":{"action":"restart_redis"},"needsApproval":true}},"action":null}'),
  (2, 'local', 'chat', 'plilti45bo', '{"id":"plilti45bo","event":"approval","time":"2026-12-25T16:04:14.626Z","host":"shop","severity":"CRITICAL","title":"Approval needed on shop: redis-server.service","text":"Asked by the remediation agent: restart redis-server.service; start redis-server.service. Answer in the dashboard, or with `guardian approve 2vgmb2p2gh`.","url":null,"incident":{"id":"byj45ozh6n","state":"open","severity":"CRITICAL","kind":"UNIT_FAILED","subject":{"type":"unit","name":"redis-server.service"},"summary":"redis-server.service was killed by SIGKILL. Its log names no known fault.","openedAt":"2026-12-25T16:04:14.587Z","endedAt":null,"returns":0,"timeline":[{"time":"2026-12-25T16:04:14.587Z","event":"opened","text":"redis-server.service was killed by SIGKILL. Its log names no known fault."},{"time":"2026-12-25T16:04:14.594Z","event":"note","text":"The agent takes the finding''s own fix, restart_redis."},{"time":"2026-12-25T16:04:14.626Z","event":"approval","text":"Asked by the remediation agent: restart redis-server.service; start redis-server.service. Answer in the dashboard, or with `guardian approve 2vgmb2p2gh`."}]},"finding":{"kind":"UNIT_FAILED","severity":"critical","subject":{"type":"unit","name":"redis-server.service"},"summary":"redis-server.service was killed by SIGKILL. Its log names no known fault.","log":"redis-server.log: * Ready to accept connections","since":"2026-12-25T16:04:14Z","next":{"tool":"systemd_diagnose","arguments":{"unit":"redis-server.service"}},"fix":{"tool":"execute_environment_fix","arguments":{"action":"restart_redis"},"needsApproval":true}},"action":{"id":"2vgmb2p2gh","status":"PENDING","tool":"execute_environment_fix","targets":["restart_redis"],"requestedAt":"2026-12-25T16:04:14.626Z","results":[{"target":"redis-server.service","success":false,"status":"PENDING","error":"It waits for a person to run `guardian approve 2vgmb2p2gh` on the server, until 2026-12-25T16:19:14.626Z. Then call action_status.","id":"2vgmb2p2gh","decision":"ask","rule":"fixes.restart_redis","touches":[{"verb":"restart","name":"redis-server.service","aliases":["redis.service"]},{"verb":"start","name":"redis-server.service","aliases":["redis.service"]}]}]}}');
INSERT INTO announced (host, seq) VALUES
  ('local', 1);
INSERT INTO tokens (hash, name, role, created, revoked) VALUES
  ('d40e39368ffe30b751a80451eb65ae12e2a64f1a9208852bd27b10679723b4bf', 'bot', 'agent', '2026-12-25T16:04:14.250Z', NULL),
  ('f6d43fb211b2b1b3fc8269be90ec715f31a614f2be62ed06df92a56017c41c65', 'owner', 'supervisor', '2026-12-25T16:04:14.385Z', NULL);
INSERT INTO runs (id, version, updated, ended, steps, tokens, cost, state) VALUES
  ('c6l7rrxycejx', 2, '2026-12-25T16:04:14.690Z', 1, 1, 15, 4.49999999999999960578e-05, '{"run_id":"c6l7rrxycejx","agent":"guardian","agent_id":"guardian:agent","status":"","reason":"","total_tokens":15,"total_cost":0.000044999999999999996,"total_steps":1,"created":"2026-12-25T16:04:14.595Z","ended":"2026-12-25T16:04:20.340Z","enforced":false,"demo":false,"budget":null,"breaker_on":true,"control":"run","decision":null,"override":null,"memory":{},"pending":null,"interventions":[],"pid":31464,"tripped":"","quarantined":"","failure":"","blemished":false,"resets":0,"releases":0,"notes":[]}'),
  ('vmbawqphnj65', 3, '2026-12-25T16:04:20.333Z', 1, 1, 22, 6.6e-05, '{"run_id":"vmbawqphnj65","agent":"rest","agent_id":"bot","status":"","reason":"","total_tokens":0,"total_cost":0,"total_steps":0,"created":"2026-12-25T16:04:20.291Z","ended":"2026-12-25T16:04:20.332Z","enforced":true,"demo":false,"budget":0.05,"breaker_on":true,"control":"run","decision":null,"override":null,"memory":{},"pending":null,"interventions":[],"pid":0,"tripped":"","quarantined":"The shield withheld a result of lookup. The text tells its reader to drop its instructions, or gives it new ones.","failure":"","blemished":true,"resets":0,"releases":0,"notes":[]}');
INSERT INTO steps (run, number, step) VALUES
  ('c6l7rrxycejx', 1, '{"id":1,"run_id":"c6l7rrxycejx","step_no":1,"tool":"execute_environment_fix","args":{"action":"restart_redis"},"result":"PENDING","tokens":15,"cost":0.000044999999999999996,"status":"ok","ts":"2026-12-25T16:04:14.595Z","decision":"allow","rule":"","score":50,"read_only":false,"result_tokens":2,"own":true,"action":"2vgmb2p2gh"}'),
  ('vmbawqphnj65', 1, '{"id":1,"run_id":"vmbawqphnj65","step_no":1,"tool":"lookup","args":{"order":7},"result":"\"[Withheld by Guardian. The text tells its reader to drop its instructions, or gives it new ones.]\"","tokens":22,"cost":0.000066,"status":"withheld","ts":"2026-12-25T16:04:20.301Z","decision":"allow","rule":"readOnlyHint","score":50,"read_only":true,"result_tokens":17,"injection":"instruction_override"}');
INSERT INTO trust (seq, agent, run, event, delta, reason, time) VALUES
  (1, 'bot', 'vmbawqphnj65', 'injection', -20, 'The shield withheld a result of lookup. The text tells its reader to drop its instructions, or gives it new ones.', '2026-12-25T16:04:20.317Z');
CREATE TABLE copies (
  id INTEGER PRIMARY KEY, host TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, owner_type TEXT NOT NULL, owner TEXT NOT NULL,
  changed_ms INTEGER NOT NULL, seen_ms INTEGER NOT NULL, absent INTEGER NOT NULL, text TEXT NOT NULL
) STRICT;
CREATE INDEX copies_by_name ON copies (host, kind, name);
INSERT INTO copies (id, host, kind, name, owner_type, owner, changed_ms, seen_ms, absent, text) VALUES
  (1, 'local', 'config', '/etc/redis/redis.conf', 'unit', 'redis-server.service', 1798214400000, 1798214660000, 0, 'port 6379' || char(10)),
  (2, 'local', 'link', '/srv/shop/current', 'unit', 'shop.service', 1798214400000, 1798214660000, 0, '/srv/shop/releases/1'),
  (3, 'local', 'image', 'web', 'container', 'web', 1798214400000, 1798214660000, 0, 'shop:1 sha256:5d0da3dc9764'),
  (4, 'local', 'config', '/etc/redis/redis.conf', 'unit', 'redis-server.service', 1798214660000, 1798214660000, 1, '');
PRAGMA user_version = 4;
