# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Redaction
limits:
  redactedLineBytes: {value: 240, unit: bytes, doc: "The longest name or message that is shown as one line."}
  secretShortestWord: {value: 6, unit: bytes, doc: "The shortest word or number from a workload's settings that is hidden wherever it appears."}
  secretShortestMixed: {value: 4, unit: bytes, doc: "The shortest such value that is hidden if it has both letters and digits."}
  secretRandomLength: {value: 12, unit: bytes, doc: "From this length, a value of letters and digits counts as a secret whatever its name."}
  secretPrefixBytes: {value: 12, unit: bytes, doc: "How much of the start of a known secret is enough for it to be hidden, since logs cut values short."}
  secretConfigLineBytes: {value: 2000, unit: bytes, doc: "The longest line of a config from which secrets are learned."}
  secretShortestTail: {value: 3, unit: bytes, doc: "The shortest part of a URL's password, after an unescaped @, that is hidden by itself."}
  secretShortestEncoded: {value: 6, unit: bytes, doc: "The shortest secret that is also hidden in base64."}
  secretShortestVendorKey: {value: 16, unit: bytes, doc: "A text is searched for vendors' keys only if it has a word of this length."}
