# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Docker and Podman
limits:
  runtimeAnswerBytes: {value: 32, unit: MiB, doc: "How much is read of one answer from a container runtime."}
  runtimeChangeAnswerBytes: {value: 1, unit: MiB, doc: "How much is read of a runtime's answer to a change, or of the output of a command in a container."}
  runtimeRequestsAtOnce: {value: 8, unit: requests, doc: "How many requests one call has open to a container runtime at a time."}
  secondRuntimeMargin: {value: 100, unit: ms, doc: "How long before a call's deadline it stops waiting for any runtime but the first, so that it can use what it has."}
  containerLogLineBytes: {value: 2000, unit: bytes, doc: "The longest line of a container's log. A longer one is cut."}
  containerTriageLogBytes: {value: 256, unit: KiB, doc: "How much of one container's log a triage keeps. The oldest lines are left out."}
  containerLogScanLines: {value: 200000, unit: lines, doc: "How many of a container's latest log lines are read to count its requests. Older ones are not counted."}
  containerRestartRecent: {value: 1, unit: h, doc: "How long after a container's restart the exit code of its run before is still looked up."}
  containerEventsBeforeExit: {value: 5, unit: s, doc: "How long before a container's exit a kill for lack of memory still counts as its cause."}
  containerEventsAfterExit: {value: 1, unit: s, doc: "How long after a container's exit the runtime's events are searched for its exit code."}
  containerPutBackTime: {value: 30, unit: s, doc: "How long it may take to put the old container back after a rollback that failed, even beyond the call's deadline."}
