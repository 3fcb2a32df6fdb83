# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
alertRules:
  GuardianCritical:
    severity: critical
    for: 1m
    expr: guardian_finding{severity="critical", caused_by=""} == 1
    summary: "{{ $labels.instance }} has {{ $labels.kind }} on {{ $labels.subject }}."
    examples:
      - it: fires for the root cause and not for its effect
        series: &outage
          - guardian_finding{kind="DISK_FULL", severity="critical", subject="/data"} 1
          - guardian_finding{kind="UNIT_FAILED", severity="critical", subject="db.service", caused_by="/data"} 1
        fires: 1
      - {it: lets a warning be, series: &reboot ['guardian_finding{kind="REBOOT_PENDING", severity="warning", subject="host"} 1'], fires: 0}
  GuardianWarning:
    severity: warning
    for: 5m
    expr: guardian_finding{severity="warning", caused_by=""} == 1
    summary: "{{ $labels.instance }} has {{ $labels.kind }} on {{ $labels.subject }}."
    examples:
      - {it: fires for a warning, series: *reboot, fires: 1}
      - {it: does not repeat what is critical, series: *outage, fires: 0}
  GuardianUnknown:
    severity: warning
    for: 5m
    expr: guardian_status{status="UNKNOWN"} == 1
    summary: "{{ $labels.instance }} lacks evidence that its verdict needs. Run guardian doctor there."
    examples:
      - {it: fires for that verdict, series: ['guardian_status{status="UNKNOWN"} 1'], fires: 1}
      - {it: lets a healthy host be, series: ['guardian_status{status="UNKNOWN"} 0', 'guardian_status{status="HEALTHY"} 1'], fires: 0}
  GuardianDown:
    severity: critical
    for: 2m
    expr: up{job=~".*guardian.*"} == 0 or (up == 0 and on (job) guardian_build_info)
    summary: "The Guardian at {{ $labels.instance }} cannot be scraped, so its host's state is not known."
    examples:
      - {it: fires for one that has never answered, series: ['up{job="guardian"} 0'], fires: 1}
      - it: fires in a job of any name in which another Guardian answers
        series: ['up{job="web", instance="a"} 0', 'up{job="web", instance="b"} 1', 'guardian_build_info{job="web", instance="b"} 1']
        fires: 1
      - {it: lets another exporter be, series: ['up{job="mysql"} 0', 'up{job="guardian"} 1', 'guardian_build_info{job="guardian"} 1'], fires: 0}
  GuardianAlertEndpointFailing:
    severity: warning
    for: 10m
    expr: guardian_alert_endpoint_failing == 1
    summary: "{{ $labels.instance }} cannot deliver its alerts to {{ $labels.endpoint }}."
    examples:
      - {it: fires for the one that fails, series: ['guardian_alert_endpoint_failing{endpoint="a"} 1', 'guardian_alert_endpoint_failing{endpoint="b"} 0'], fires: 1}

  GuardianNodeMemoryLow:
    severity: warning
    for: 5m
    threshold: memoryUsedPercent
    expr: (node_memory_MemTotal_bytes - node_memory_MemAvailable_bytes) * 100 / node_memory_MemTotal_bytes > $threshold
    summary: 'Memory on {{ $labels.instance }} is {{ $value | printf "%.1f" }}% used.'
  GuardianNodeHighLoad:
    severity: warning
    for: 10m
    threshold: loadPerCpu
    expr: node_load1 / count without (cpu, mode) (node_cpu_seconds_total{mode="idle"}) > $threshold
    summary: 'Load on {{ $labels.instance }} is {{ $value | printf "%.1f" }} per CPU.'
  GuardianNodeDiskNearlyFull:
    severity: warning
    for: 5m
    threshold: diskUsedPercent
    expr: >-
      (node_filesystem_size_bytes - node_filesystem_free_bytes) * 100
      / (node_filesystem_size_bytes - node_filesystem_free_bytes + node_filesystem_avail_bytes) > $threshold
      unless node_filesystem_readonly == 1
    summary: &full '{{ $labels.mountpoint }} on {{ $labels.instance }} is {{ $value | printf "%.0f" }}% full.'
    examples:
      - &image
        it: does not judge a read-only mount
        series: [node_filesystem_size_bytes 100, node_filesystem_free_bytes 0, node_filesystem_avail_bytes 0, node_filesystem_readonly 1]
        fires: 0
      - it: leaves out the blocks reserved for root
        series: [node_filesystem_size_bytes 100, node_filesystem_free_bytes 50, node_filesystem_avail_bytes 0]
        fires: 1
  GuardianNodeDiskFull:
    severity: critical
    for: 1m
    threshold: diskFullPercent
    expr: >-
      (node_filesystem_size_bytes - node_filesystem_free_bytes) * 100
      / (node_filesystem_size_bytes - node_filesystem_free_bytes + node_filesystem_avail_bytes) > $threshold
      and node_filesystem_avail_bytes < 2^30 unless node_filesystem_readonly == 1
    summary: *full
    examples:
      - *image
      - it: lets a large disk with gigabytes left be
        series: [node_filesystem_size_bytes 4000000000000, node_filesystem_free_bytes 2000000000, node_filesystem_avail_bytes 2000000000]
        fires: 0
  GuardianNodeInodesLow:
    severity: warning
    for: 5m
    threshold: inodesUsedPercent
    expr: (node_filesystem_files - node_filesystem_files_free) * 100 / (node_filesystem_files > 0) > $threshold unless node_filesystem_readonly == 1
    summary: '{{ $labels.mountpoint }} on {{ $labels.instance }} has used {{ $value | printf "%.0f" }}% of its inodes.'
    examples:
      - {it: lets a file system with no fixed number be, series: [node_filesystem_files 0, node_filesystem_files_free 0], fires: 0}
