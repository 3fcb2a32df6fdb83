# Pages are paths under docs/, without .md. A folder is listed whole. Any other page is listed under "More".
- title: Start
  pages: [install, clients, security]
- title: Ask
  pages: [triage, requests, files, changes, databases, jobs, certificates, exposure, firewalls]
- title: Fix
  pages: [actions, editing, recipes, root-helper]
- title: Watch
  pages: [watching, dashboard, alerts, silences, agent, supervision, ssh, fleet]
- title: How it works
  pages: [gate, secrets, evidence, live-evidence, never-hang, store, mcp, http]
- title: Reference
  pages: [reference/README, commands, flags, reference/files/config, reference/routes, reference/log-categories]
  folders:
    - {title: Tools, path: reference/tools/}
    - {title: Findings, path: reference/findings/}
    - {title: File formats, path: reference/files/}
- title: Moving in
  pages: [moving-from-vps-guardian, moving-from-systemd-mcp, moving-from-devops-engine, moving-from-agentops-guardian]
- title: Develop
  pages: [architecture, adding-a-tool, adding-a-finding, adding-an-action, spec-format, compatibility, site, benchmarks]
