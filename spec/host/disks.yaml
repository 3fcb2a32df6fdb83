# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_disks
title: Disks
description: Space, inodes, deleted open files; with largest, what fills a disk and who writes it.
details: |
  The search stays on one file system, follows no link, and stops after 500,000 entries or 5 seconds.
  Each large file comes with its length, age, owner and writer. A file or directory that belongs to a container names it.
effect: read
deadline: query
evidence: [disks]
input:
  largest: {type: string, optional: true, pattern: '^/', means: an absolute path, doc: Also find what is large in this directory.}
output:
  mounts:
    type: list of object
    doc: Each file system once, fullest first. At most 30. Images such as squashfs, which are always full, are left out.
    fields:
      path: {type: string, doc: Where it is mounted.}
      type: {type: string, doc: Such as ext4.}
      readOnly: {type: boolean, doc: It takes no writes.}
      usedPercent: {type: number or null, doc: As df counts it.}
      freeBytes: {type: integer or null, doc: Left for users.}
      usedBytes: {type: integer or null, doc: In use.}
      inodesUsedPercent: {type: number or null, doc: Null if it has no fixed number of them.}
      problem: {type: string, optional: true, doc: Why it has no figures.}
  deleted: {type: list of DeletedFile, doc: The 10 largest that this user can see.}
  largest: {type: Largest, optional: true}
  omitted: {type: Count, doc: Mounts and deleted files left off.}
  notChecked: {type: list of Unchecked, doc: What could not be read.}
examples:
  - it: leaves reserved blocks out of the percentage, as df does
    then: {mounts: [{path: /, usedPercent: 40, inodesUsedPercent: 10}], notChecked: []}
  - it: shows a file system once, and no inodes where it counts none
    given: {disks: {mounts: [{path: /, type: btrfs, usedBytes: 1, freeBytes: 1}, {path: /home, sameAs: /}]}}
    then: {mounts: [{path: /, inodesUsedPercent: null}]}
  - it: puts a mount that does not answer first, with no figures
    given: {disks: {mounts: [{path: /, usedBytes: 9, freeBytes: 1}, {path: /nfs, gap: TIMED_OUT}]}}
    then: {mounts: [{path: /nfs, usedPercent: null, freeBytes: null, problem: It did not answer in time.}, {path: /}]}
  - it: says when the mounts cannot be read
    given: {disks: {gap: UNSUPPORTED, mounts: []}}
    then: {notChecked: [{what: disks}]}
