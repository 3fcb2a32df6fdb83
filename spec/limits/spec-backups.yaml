# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Backups and certificates
limits:
  backupWritingTime: {value: 5, unit: min, doc: "How long after its last write a small backup may still be growing, and so is not yet called too small."}
  backupComparedFrom: {value: 256, unit: bytes, doc: "Backups that are usually smaller are markers, and their size is not compared."}
  backupCopiesCompared: {value: 7, unit: copies, doc: "The latest earlier copies, whose median is a backup's usual size."}
  backupStubBytes: {value: 4, unit: KiB, doc: "An earlier copy counts as failed, and is left out of the usual size, if it is under this and under the next share."}
  backupStubPercent: {value: 1, unit: "%", doc: "That share, of the largest earlier copy."}
  certificateLifeLeftPercent: {value: 25, unit: "%", doc: "A certificate that is renewed automatically is overdue with less than this share of its life left. ACME clients renew at a third."}
  renewalOverdue: {value: 48, unit: h, doc: "How long after a renewal was due host_certificates warns, so that a daily job has had its turn."}
  renewalErrorLength: {value: 300, unit: characters, doc: "The error of a failed renewal in host_certificates. A longer one is cut."}
