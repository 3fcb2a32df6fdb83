# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Firewall
limits:
  firewallListingBytes: {value: 8, unit: MiB, doc: "The longest listing that is read from nft or iptables-save. It is enough for about 100,000 banned addresses. With a longer one, the rules count as unknown."}
  nftScriptIncludes: {value: 200, unit: includes, doc: "How many include statements are followed in a saved nftables file."}
  nftScriptWords: {value: 1048576, unit: words, doc: "The longest saved nftables file that is read, with its includes and variables filled in."}
