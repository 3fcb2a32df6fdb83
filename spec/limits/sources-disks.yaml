# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Disks
limits:
  diskSearchEntries: {value: 500000, unit: entries, doc: "How many files and directories a search for what takes the space visits. It then reports what it has seen as incomplete."}
  diskSearchLevels: {value: 3, unit: levels, doc: "How deep below the searched directory the sizes of directories are reported. Containers' volumes and layers are reported at any depth."}
  diskSearchShown: {value: 8, unit: paths, doc: "How many of the largest directories, and of the largest files, are shown."}
  diskOldFileAge: {value: 7, unit: days, doc: "How long ago a file must have been written to count as old. It is what files_clean takes by default."}
  diskTinyFileRatio: {value: 1000, unit: times, doc: "A file is not listed among the largest if the largest is more than this many times its size."}
  triageDiskSearchTime: {value: 1, unit: s, doc: "How long a triage searches a full mount for what takes its space. The rest is left to host_disks."}
  triageDiskSearchesAtOnce: {value: 4, unit: mounts, doc: "How many mounts a triage searches at a time."}
  diskSearchReuseTime: {value: 5, unit: min, doc: "While serve polls, a full mount is not searched again within this time."}
