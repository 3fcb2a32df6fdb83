# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: When a fix is offered
limits:
  startUpFailure: {value: 10, unit: s, doc: "A workload whose run was shorter than this has failed at its start, and is offered no start."}
  provenRun: {value: 2, unit: min, doc: "One whose run was longer than this has worked, and is offered a start whatever its error."}
  worthFreeingPercent: {value: 10, unit: "%", doc: "A log or a directory is offered for cleaning only if that frees more than this share of the disk's used space or inodes."}
  redisMemoryRoom: {value: 6, unit: times, doc: "A full Redis is offered twice its `maxmemory` only if the host's free memory, and its own limit, are this many times the present value."}
  actionConcerns: {value: 3, unit: findings, doc: "The findings that an action's notice or verification lists."}
