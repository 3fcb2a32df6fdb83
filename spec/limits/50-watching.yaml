# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Watching and incidents
limits:
  watchConfirmation: {value: 1, unit: s, doc: "How long even a critical finding must last before it opens an incident, so that a poll in the middle of a restart opens none."}
  watchRequestedTriageGap: {value: 500, unit: ms, doc: "The least time between two triages that callers ask the watcher for."}
  watchStoreWait: {value: 2, unit: s, doc: "How long a poll waits for the store. After that it goes on, and the overview lists the problem."}
  watchStoreFirstWait: {value: 1, unit: min, doc: "How long guardian serve waits at its start for the incidents and alerts of its last run."}
  watchTidyInterval: {value: 1, unit: min, doc: "How often the watcher thins out old history."}
  watchQueuedPolls: {value: 64, unit: requests, doc: "How many requests for a new triage are queued. Others wait for room."}
  overviewFindings: {value: 50, unit: findings, doc: "How many root findings the watcher's overview lists, worst first."}
  overviewIncidents: {value: 50, unit: incidents, doc: "How many incidents the watcher's overview lists, open ones first."}
  incidentHoldFactor: {value: 4, unit: times, doc: "How much longer a finding must stay away before its incident closes, for each time that it has returned."}
  incidentHoldReturns: {value: 6, unit: returns, doc: "After this many returns, the time that a finding must stay away grows no further."}
  incidentUncheckedFor: {value: 24, unit: h, doc: "How long an incident stays open while the evidence for it cannot be read. It is then dropped, and not called recovered."}
  incidentEpisodes: {value: 20, unit: episodes, doc: "How many episodes an incident keeps: the first and the latest."}
  incidentFindings: {value: 10, unit: findings, doc: "How many findings an incident keeps as evidence: the first and the latest."}
  incidentSites: {value: 20, unit: sites, doc: "How many affected sites an incident lists."}
  incidentRecords: {value: 20, unit: entries, doc: "How many changes, how many actions and how many unwatched times an incident keeps."}
  incidentTimelineEntries: {value: 20, unit: entries, doc: "How many lines an incident's timeline keeps: the first and the latest."}
  incidentTextBytes: {value: 400, unit: bytes, doc: "The longest line of an incident's timeline, and the longest description of one of its actions."}
  incidentChangesBefore: {value: 30, unit: min, doc: "How far before the start of an episode the watcher looks for changes to the host."}
  incidentChangesAfter: {value: 1, unit: s, doc: "How far past the start of an episode the watcher looks for changes to the host."}
