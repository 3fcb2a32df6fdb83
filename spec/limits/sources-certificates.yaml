# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Certificates
limits:
  certificatesAtOnce: {value: 32, unit: certificates, doc: "How many certificates are read at a time."}
  certificateNames: {value: 5, unit: names, doc: "How many of a certificate's names are shown."}
  certificateHandshakeTimeout: {value: 3, unit: s, doc: "How long an endpoint may take to connect and present its certificate."}
  renewalConfigs: {value: 200, unit: certificates, doc: "How many renewal configs are read from one directory of certbot or acme.sh. The rest are reported as omitted."}
  renewalReadsAtOnce: {value: 16, unit: files, doc: "How many renewal configs, or jobs' scripts, are read at a time."}
  certbotLogBytes: {value: 1, unit: MiB, doc: "How much of the end of each of certbot's four latest logs is read."}
  renewalScriptsPerJob: {value: 3, unit: scripts, doc: "How many of the scripts that a scheduled job names are searched for a renewal command."}
  renewalScriptBytes: {value: 32, unit: KiB, doc: "How much of each such script is read."}
