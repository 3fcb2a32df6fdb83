# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_analyze_boot
title: Boot time
description: How long the boot took, and which units were slow.
effect: read
deadline: heavy
evidence: [boot]
input:
  blame: {type: boolean, default: false, doc: The 20 slowest units.}
  critical_chain: {type: boolean, default: false, doc: What the boot waited for.}
output:
  boot_time: {type: string, doc: The time of each phase.}
  blame: {type: list of string, optional: true, doc: "A time and a unit, slowest first."}
  critical_chain: {type: list of string, optional: true, doc: "From the default target back, each unit with @ when it began and + how long it took."}
examples:
  - it: adds up the phases
    then: {boot_time: Startup finished in 1.5s (kernel) + 900ms (userspace) = 2.4s}
  - it: follows the latest unit that the boot waited for, and ends at a cycle
    given: {input: {blame: true, critical_chain: true}}
    then:
      blame: [2s late.service, 600ms db.service, 50ms web.service]
      critical_chain: [multi-user.target @800ms, db.service @100ms +600ms]
  - it: says when the boot is still going on
    given: {boot: {finished: null}}
    then: {boot_time: The boot has not finished yet.}
