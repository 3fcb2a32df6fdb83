# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Reading systemd
limits:
  unitsAtOnce: {value: 16, unit: units, doc: "How many units' boot timings or timers are read at a time."}
  busCancelGrace: {value: 200, unit: ms, doc: "How long a cancelled call to systemd may take to return before its connection counts as hung and is closed."}
  busPropertiesAwaited: {value: 96, unit: properties, doc: "How many properties are asked of systemd before their answers arrive. It leaves room for other calls among the 128 that the bus lets a connection await."}
  unitFileBytes: {value: 64, unit: KiB, doc: "The most that is read of a unit file or an environment file, and shown of all of a unit's files together."}
  unitsExamined: {value: 40, unit: units, doc: "How many units that may be in trouble one triage reads in full. It bounds the time on a host with hundreds of failed units; the rest are counted as omitted."}
  unitsExaminedAtOnce: {value: 4, unit: units, doc: "How many units are read in full at a time."}
  unitRestartsExamined: {value: 2, unit: restarts, doc: "A running service is read in full once systemd has restarted it this often."}
  unitDependencyRounds: {value: 8, unit: rounds, doc: "How long a chain of inactive dependencies is followed from a unit that is down, the unit included."}
  dormantUnits: {value: 60, unit: units, doc: "How many disabled and stopped units are read in search of the owner of an address that nothing listens on."}
