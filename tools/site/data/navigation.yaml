# Pages are paths under docs/, without .md. A folder is listed whole. Any other page is listed under "More".
- title: Start
  pages: [install, connect, moving]
- title: Ask
  pages: [triage, questions, evidence]
- title: Fix
  pages: [fixes, recipes, security]
- title: Keep running
  pages: [watch, servers, supervise]
- title: Reference
  pages:
    - reference/README
    - reference/flags
    - reference/files/config
    - reference/limits
    - reference/routes
    - reference/log-categories
    - reference/unit-failures
  folders:
    - {title: Tools, path: reference/tools/}
    - {title: Findings, path: reference/findings/}
    - {title: File formats, path: reference/files/}
- title: Develop
  pages: [architecture, contributing, benchmarks]
