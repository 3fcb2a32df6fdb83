# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Disks, processes and sockets
limits:
  # Disks
  diskSearchEntries: {value: 500000, unit: entries, doc: "How many files and directories a search for what takes the space visits. It then reports what it has seen as incomplete."}
  diskSearchLevels: {value: 3, unit: levels, doc: "How deep below the searched directory the sizes of directories are reported. Containers' volumes and layers are reported at any depth."}
  diskSearchShown: {value: 8, unit: paths, doc: "How many of the largest directories, and of the largest files, are shown."}
  diskOldFileAge: {value: 7, unit: days, doc: "How long ago a file must have been written to count as old. It is what files_clean takes by default."}
  diskTinyFileRatio: {value: 1000, unit: times, doc: "A file is not listed among the largest if the largest is more than this many times its size."}
  triageDiskSearchTime: {value: 1, unit: s, doc: "How long a triage searches a full mount for what takes its space. The rest is left to host_disks."}
  triageDiskSearchesAtOnce: {value: 4, unit: mounts, doc: "How many mounts a triage searches at a time."}
  diskSearchReuseTime: {value: 5, unit: min, doc: "While serve polls, a full mount is not searched again within this time."}

  # Processes and sockets
  cpuSampleTime: {value: 200, unit: ms, doc: "How long the use of all CPUs is measured for."}
  cpuSampleLeast: {value: 100, unit: ms, doc: "The least CPU time between two readings that gives a percentage. The kernel counts in hundredths of a second."}
  kernelSampleTime: {value: 250, unit: ms, doc: "How long swapping and stolen CPU time are measured for."}
  processSampleTime: {value: 250, unit: ms, doc: "How long each process's use of the CPU is measured for."}
  sampledRunningCpu: {value: 300, unit: ms, doc: "A triage measures CPU use if a process that has used this much CPU time is found running twice in a row."}
  sampledCpuPressure: {value: 60, unit: percent, doc: "A triage measures CPU use if tasks wait for a CPU more than this share of the time."}
  sampledLifetimeCpu: {value: 1, unit: s, doc: "A triage measures CPU use if a process has used this much CPU time and has been busy for most of its life."}
  sampledLifetimeShare: {value: 50, unit: percent, doc: "The share of its life that such a process must have been busy for."}
  processTitleBytes: {value: 1000, unit: bytes, doc: "How much of a process's command line is kept."}
  processDescriptors: {value: 4096, unit: descriptors, doc: "How many of one process's open files and sockets are looked at. All are counted."}
  processLogFiles: {value: 8, unit: files, doc: "How many of the log files that one process holds open are noted."}
  networksAtOnce: {value: 4, unit: containers, doc: "How many containers' socket tables are read at a time."}
  backlogSharePercent: {value: 50, unit: percent, doc: "A port is backed up if this share of its connections has unread data, or was closed by the client and not by the server. One that has not been accepted is enough by itself."}
  backlogAbandoned: {value: 3, unit: connections, doc: "The fewest connections closed only by the client that can make a port count as backed up."}
  backlogFirstPause: {value: 10, unit: ms, doc: "How soon a backed-up port is read again."}
  backlogPauseGrowth: {value: 3, unit: times, doc: "How much longer each further pause is."}
  backlogLongestPause: {value: 1, unit: s, doc: "The pauses stop short of this. A port whose connections have not moved by then is stalled."}
  sampledMemoryPressure: {value: 10, unit: percent, doc: "A triage measures swapping if tasks wait for memory more than this share of the time."}
