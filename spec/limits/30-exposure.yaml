# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The firewall and SSH logins
limits:
  # Firewall
  firewallListingBytes: {value: 8, unit: MiB, doc: "The longest listing that is read from nft or iptables-save. It is enough for about 100,000 banned addresses. With a longer one, the rules count as unknown."}
  nftScriptIncludes: {value: 200, unit: includes, doc: "How many include statements are followed in a saved nftables file."}
  nftScriptWords: {value: 1048576, unit: words, doc: "The longest saved nftables file that is read, with its includes and variables filled in."}

  # SSH logins
  sshdConfigFiles: {value: 200, unit: files, doc: "How many files of sshd's config are read, which also ends a loop of includes."}
  loginJournalLines: {value: 100000, unit: lines, doc: "How many of sshd's latest journal lines are counted."}
  loginFileBytes: {value: 8, unit: MiB, doc: "How much of the end of each syslog file is counted where the journal has nothing of sshd."}
  loginFailersShown: {value: 3, unit: names, doc: "How many of the addresses, and of the users, with the most failed logins are shown."}
  loginsShown: {value: 5, unit: logins, doc: "How many accepted logins are shown."}
  exposureSlowPartPercent: {value: 250, unit: percent, doc: "How long host_exposure waits for the pending updates, and for the logins, as a share of the time for one log, which is a third of the query deadline."}
  exposureFirewallPercent: {value: 200, unit: percent, doc: "How long host_exposure waits for the firewall's rules, as a share of the time for one log, which is a third of the query deadline."}
  loginNameBytes: {value: 40, unit: bytes, doc: "A user's name from the log of SSH logins. A longer one is cut."}
  sshMatchBytes: {value: 100, unit: bytes, doc: "The condition of one of sshd's Match blocks. A longer one is cut."}
