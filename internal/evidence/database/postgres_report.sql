WITH activity AS (
  SELECT a.*, coalesce(a.backend_type = 'client backend', a.usesysid IS NOT NULL AND a.datid IS NOT NULL) AS is_client
  FROM pg_stat_activity a WHERE a.pid <> pg_backend_pid()
), waits AS (
  -- Every role may read pg_locks. Its waitstart came with version 14.
  SELECT DISTINCT ON (pid) pid, locktype, (to_jsonb(l) ->> 'waitstart')::timestamptz AS since, pg_blocking_pids(pid) AS blockers
  FROM pg_locks l WHERE NOT granted
), sessions AS (
  SELECT a.pid AS id, NOT a.is_client AS internal,
    CASE WHEN a.is_client THEN a.pid || '-' || (extract(epoch FROM a.backend_start) * 1000000)::bigint END AS identity,
    a.usename::text AS "user", a.datname::text AS database, host(a.client_addr) AS client,
    CASE WHEN a.is_client THEN a.application_name ELSE a.backend_type END AS application,
    CASE WHEN a.state = 'idle' THEN 'idle' WHEN a.state LIKE 'idle in%' THEN 'idle_in_transaction'
      WHEN a.state = 'disabled' OR a.backend_type IS NULL THEN 'hidden' ELSE 'active' END AS state,
    extract(epoch FROM clock_timestamp() - a.state_change) AS "stateSeconds",
    extract(epoch FROM clock_timestamp() - a.xact_start) AS "transactionSeconds",
    (extract(epoch FROM a.xact_start) * 1000000)::bigint::text AS transaction,
    current_setting('is_superuser') = 'off' AND a.usesysid IN (SELECT oid FROM pg_roles WHERE rolsuper) AS protected,
    w.locktype AS "waitsFor", w.blockers AS "blockedBy",
    CASE WHEN w.pid IS NOT NULL THEN extract(epoch FROM clock_timestamp() - coalesce(w.since, a.state_change)) END AS "waitSeconds",
    CASE WHEN a.state IS NOT NULL THEN left(a.query, {statementLength}) END AS statement
  FROM activity a LEFT JOIN waits w ON w.pid = a.pid
  WHERE a.is_client OR w.pid IS NOT NULL OR a.pid IN (SELECT unnest(blockers) FROM waits)
  UNION ALL
  -- pg_blocking_pids calls a prepared transaction 0.
  SELECT 0, true, NULL, owner::text, database::text, NULL, NULL, 'prepared',
    extract(epoch FROM clock_timestamp() - prepared), extract(epoch FROM clock_timestamp() - prepared),
    NULL, NULL, NULL, NULL, NULL, NULL
  FROM pg_prepared_xacts
), wal AS (
  SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END AS position
), links AS (
  SELECT 'primary' AS role,
    coalesce(r.sender_host || ':' || r.sender_port, substring(c.setting FROM '(?:^| )host=''?([^ '']+)'), 'its primary') AS peer,
    coalesce(r.status = 'streaming', r.pid IS NOT NULL) AS up,
    CASE WHEN pg_last_wal_receive_lsn() > wal.position THEN
      greatest(0, extract(epoch FROM clock_timestamp() - coalesce(pg_last_xact_replay_timestamp(), pg_postmaster_start_time()))
        - coalesce((SELECT setting::numeric / 1000 FROM pg_settings WHERE name = 'recovery_min_apply_delay'), 0))
      WHEN r.pid IS NOT NULL THEN 0 END AS "lagSeconds",
    nullif(greatest(0, pg_last_wal_receive_lsn() - wal.position), 0)::bigint AS "lagBytes"
  FROM wal LEFT JOIN pg_stat_wal_receiver r ON true LEFT JOIN pg_settings c ON c.name = 'primary_conninfo'
  WHERE pg_is_in_recovery() AND c.setting IS DISTINCT FROM ''
  UNION ALL
  SELECT 'primary', 'subscription ' || subname, bool_or(pid IS NOT NULL), NULL, NULL
  FROM pg_stat_subscription WHERE NOT pg_is_in_recovery() AND subid IN (SELECT oid FROM pg_subscription WHERE subenabled) GROUP BY subname
  UNION ALL
  SELECT 'replica', coalesce(host(client_addr), application_name), true,
    CASE WHEN replay_lsn >= wal.position THEN 0 ELSE extract(epoch FROM replay_lag) END, nullif(greatest(0, wal.position - replay_lsn), 0)::bigint
  FROM pg_stat_replication, wal WHERE state IN ('streaming', 'catchup')
  UNION ALL
  SELECT 'required', 'synchronous_standby_names', false, NULL, NULL
  WHERE NOT pg_is_in_recovery() AND current_setting('synchronous_standby_names') <> ''
    AND (current_setting('synchronous_commit') NOT IN ('off', 'local') OR EXISTS (SELECT FROM activity WHERE wait_event = 'SyncRep'))
    AND (SELECT count(*) FROM pg_stat_replication WHERE coalesce(sync_state, 'sync') IN ('sync', 'quorum'))
      < coalesce(substring(current_setting('synchronous_standby_names') FROM '([0-9]+) *[(]')::int, 1)
  UNION ALL
  SELECT 'slot', slot_name::text, false, NULL, (wal.position - restart_lsn)::bigint
  FROM pg_replication_slots s, wal WHERE NOT active AND (to_jsonb(s) ->> 'synced') IS DISTINCT FROM 'true'
)
SELECT json_strip_nulls(json_build_object(
  'version', split_part(current_setting('server_version'), ' ', 1),
  'user', current_user,
  'connections', (SELECT count(*) FROM activity WHERE is_client),
  'maxConnections', current_setting('max_connections')::int,
  'reservedConnections',
    current_setting('superuser_reserved_connections')::int + coalesce(current_setting('reserved_connections', true)::int, 0),
  'sessions', (SELECT json_agg(s) FROM (SELECT * FROM sessions ORDER BY state = 'idle', "transactionSeconds" DESC NULLS LAST LIMIT {sessions}) s),
  'readOnly', pg_is_in_recovery() OR current_setting('default_transaction_read_only')::bool,
  'replication', (SELECT json_agg(links) FROM links),
  'memory', json_build_object(
    'cacheBytes', pg_size_bytes(current_setting('shared_buffers')),
    'cacheHitPercent', (SELECT round(100 * sum(blks_hit) / nullif(sum(blks_hit + blks_read), 0), 1) FROM pg_stat_database)),
  'persistence', json_build_object(
    'settings', (SELECT string_agg(name || ' ' || setting, ', ') FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit', 'archive_mode')),
    'failing', (SELECT 'archive' FROM pg_stat_archiver
      WHERE current_setting('archive_mode') <> 'off' AND last_failed_time > coalesce(last_archived_time, '-infinity'))),
  'transactionIdAge', (SELECT max(age(datfrozenxid)) FROM pg_database),
  'mayCancel', pg_has_role('pg_signal_backend', 'usage'),
  'unseen', CASE WHEN NOT pg_has_role('pg_read_all_stats', 'usage') THEN
    '[{"part": "sessions", "gap": "DENIED"}, {"part": "replication", "gap": "DENIED"}]'::json
    WHEN NOT current_setting('track_activities')::bool THEN '[{"part": "sessions", "gap": "NOT_CONFIGURED"}]'::json END
))
