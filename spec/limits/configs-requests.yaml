# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Access logs
limits:
  accessLogLineBytes:
    value: 64
    unit: KiB
    doc: "The longest line of an access log that is sure to be read whole."
  accessLogBlockBytes:
    value: 512
    unit: KiB
    doc: "The most that is read of an access log at once. A file is given up if no line in so much of it is understood."
  accessLogRotations:
    value: 400
    unit: files
    doc: "How many rotated files of one access log are considered. Of more, the first and last by name are considered."
  accessLogGzipCost:
    value: 8
    unit: times
    doc: "How many times a byte of a gzipped access log counts against what one call may read. It is about how much smaller gzip makes a log."
  accessLogDisorder:
    value: 1
    unit: h
    doc: "How far out of order the lines of a gzipped access log may be and still be counted. Apache and Traefik date a request from its start."
  accessLogPaths:
    value: 2000
    unit: paths
    doc: "How many paths are counted at once. Beyond that the least important half is dropped, and the counts are marked approximate."
  accessLogClients:
    value: 4000
    unit: clients
    doc: "How many clients are counted at once. Beyond that the quieter half is dropped, and the counts are marked approximate."
  accessLogPeriods:
    value: 60
    unit: periods
    doc: "Into how many equal periods the time is divided, to tell when failures began and how fast a client sent requests."
  accessLogRecentTime:
    value: 5
    unit: min
    doc: "How new a request has to be to count as recent."
  accessLogPathsPerMeasure:
    value: 10
    unit: paths
    doc: "How many paths are kept for each measure, such as failures or time spent."
  accessLogFewestTimed:
    value: 5
    unit: requests
    doc: "A path with fewer timed requests is ranked for slowness as if it had this many, so that one slow request does not put it first."
  accessLogBusiestClients:
    value: 3
    unit: clients
    doc: "How many of the busiest clients are kept."
