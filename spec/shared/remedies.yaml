# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Remedy:
    type: enum
    doc: A way to mend a kind of finding. Each holds only where the evidence says that it can help.
    values:
      start: Start what is stopped, paused or has died.
      restart: Restart what runs and is stuck.
      reload: Have a proxy read its files again.
      edit: Correct one setting in a config.
      rollback: Go back to the release before the one that came just before the finding.
      cancel: Stop the database session that holds a lock.
      space: "Truncate a log or delete old files, or run a named fix that frees the same disk."
      cache: Run the fix clear_cache.
