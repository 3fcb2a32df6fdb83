# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Answers of fleet_triage
limits:
  fleetAnswerBytes: {value: 4000, unit: bytes, doc: "The whole answer as JSON. What does not fit is left off, and counted."}
  fleetLeadingFindings: {value: 3, unit: findings, doc: "The first findings, which get their room before the rest do."}
  fleetUncheckedBytes: {value: 700, unit: bytes, doc: "The room that notChecked gets before the findings take theirs."}
  fleetHostsOfFinding: {value: 5, unit: hosts, doc: "The hosts that one finding names. All are counted."}
  fleetHostsOfGap: {value: 2, unit: hosts, doc: "The hosts that one entry of notChecked names. All are counted."}
  fleetHostNamesBytes: {value: 120, unit: bytes, doc: "No more hosts are named in one entry once their names take this much."}
  fleetNameBytes: {value: 100, unit: bytes, doc: "One name. A longer one is cut."}
  fleetEffectsNamed: {value: 3, unit: subjects, doc: "What one finding names as affected."}
  fleetGroupsNamed: {value: 30, unit: groups, doc: "The groups that are named when an unknown one is asked for."}
  fleetAnswerReserve: {value: 1, unit: s, doc: "The part of the deadline that is kept for judging and answering, and at most a tenth of it."}
  fleetDeadlineShares: {value: 4, unit: shares, doc: "While other hosts wait their turn, a host gets an equal share of the time that is left, of at most so many."}
