# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: A fleet from Prometheus
limits:
  prometheusAnswerBytes: {value: 256, unit: MiB, doc: "The largest answer that is read from Prometheus, after decompression. With a larger one the fleet is not read."}
  prometheusTargets: {value: 200000, unit: targets, doc: "The most targets that are read from Prometheus. With more the fleet is not read."}
  prometheusFindingsPerHost: {value: 200, unit: findings, doc: "How many findings of one host are kept, and how many things that it could not check."}
  prometheusMountsPerHost: {value: 1000, unit: mounts, doc: "How many mounts of one node_exporter are kept."}
  prometheusWarnings: {value: 3, unit: warnings, doc: "How many warnings about one reading of Prometheus are kept."}
  prometheusLookBack: {value: 30, unit: days, doc: "How far back Prometheus's index is searched to tell whether a target that gives no series now is a host."}
