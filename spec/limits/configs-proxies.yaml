# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Proxy configs
limits:
  proxyConfigFiles:
    value: 20000
    unit: files
    doc: "How many files of one proxy's config are read. The rest are reported as omitted."
  proxyConfigBytes:
    value: 32
    unit: MiB
    doc: "How much of one proxy's config is read, in all its files. The rest is reported as omitted."
  proxyConfigDirectives:
    value: 500000
    unit: directives
    doc: "How many directives are read, counted each time that they are included. The rest are reported as omitted."
  proxyIncludeDepth:
    value: 16
    unit: levels
    doc: "How deep includes, snippets and macros are followed. Deeper ones are reported as omitted."
  proxyBlockDepth:
    value: 32
    unit: levels
    doc: "How deep blocks may be nested in one file. Deeper ones are reported as invalid."
  proxyConfigSites:
    value: 20000
    unit: sites
    doc: "How many sites of one proxy are kept. The rest are reported as omitted."
  proxyConfigOmissions:
    value: 100
    unit: omissions
    doc: "How many unread parts of one proxy's config are named. One more omission stands for the rest."
  proxyRuleAlternatives:
    value: 256
    unit: alternatives
    doc: "How many combinations of host and path one routing rule is split into. One pattern stands for the rest."
  proxyExpandedWordBytes:
    value: 8
    unit: KiB
    doc: "How long a word may grow when its variables are replaced. Beyond that they stay as they are written."
  nginxVariableSteps:
    value: 4
    unit: steps
    doc: "How many variables are followed, one to the next, to find a backend's address in nginx."
  nginxInternalRedirects:
    value: 4
    unit: redirects
    doc: "How many times a request is followed from one location of nginx to another."
  traefikRuleDepth:
    value: 32
    unit: levels
    doc: "How deep brackets and negations may be nested in a rule of Traefik. A deeper rule is reported as invalid."
  traefikKeyParts:
    value: 16
    unit: parts
    doc: "How many parts of a flag's or label's dotted name are told apart for Traefik."
