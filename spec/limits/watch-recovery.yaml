# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Shared reading and recovery from bugs
limits:
  sharedCollectionWait: {value: 4, unit: tenths, doc: "A call waits a tenth of its deadline for each running collection of the same evidence, and at most this many."}
  panicFirstPause: {value: 100, unit: ms, doc: "The pause before a background loop is started again after a panic. It doubles each time, so that the log does not fill."}
  panicLongestPause: {value: 1, unit: min, doc: "The longest such pause."}
