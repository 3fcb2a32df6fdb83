# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The journal
limits:
  journalEntryBytes: {value: 256, unit: KiB, doc: "The longest journal entry that is read. The journal allows hundreds of megabytes; a longer entry is shown as a note that it is too long."}
  journalMessageBytes: {value: 2000, unit: bytes, doc: "How much of one message is kept."}
  journalRedactedBytes: {value: 16000, unit: bytes, doc: "How much of one message is searched for secrets before it is shortened."}
  journalReadBytes: {value: 256, unit: KiB, doc: "The most text in all the messages of one read."}
  journalNameBytes: {value: 255, unit: bytes, doc: "How much of an entry's unit or program name is kept."}
