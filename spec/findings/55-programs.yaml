# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  PROGRAM_FAILED:
    meaning: A program of supervisord, PM2 or a user's systemd has failed or keeps exiting, or one loops inside a container that stays up.
    details: |
      Inside a container the same error must have come three times, and no process but its shell or init may have outlived the last two.
    subjects: [program, container]
    severities: [CRITICAL]
    remedies: [rollback]
    causes: &clients [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED, UPSTREAM_DOWN]
    over: &needs [serves, listens, connects, checks]
    precedes: [SERVICE_ERRORS, CONTAINER_UNHEALTHY]
    examples:
      - it: quotes the program's own error
        given: {stack: {programs: [&worker {name: worker, manager: supervisor, state: failed, wanted: true, managerRuns: true, log: [{message: "KeyError: 'QUEUE'", trace: true}]}]}}
        then: {status: CRITICAL, findings: [{kind: PROGRAM_FAILED, subject: {type: program, name: worker}, log: "KeyError: 'QUEUE'"}]}
      - it: finds one that loops inside a container
        given:
          containers:
            containers:
              - name: app
                state: running
                upSeconds: 60
                log:
                  - &crash {time: 2026-03-01T08:59:55.000Z, message: "Error: Cannot find module 'express'", trace: true}
                  - {<<: *crash, time: 2026-03-01T08:59:57.000Z}
                  - {<<: *crash, time: 2026-03-01T08:59:59.000Z}
          processes: {processes: [{pid: 7, process: sh, container: app, ageSeconds: 60}]}
        then: {findings: [{kind: PROGRAM_FAILED, subject: {type: container, name: app}}]}

  LINGER_MISSING:
    meaning: A user's unit is meant to run, but that user's systemd runs only during a login.
    subjects: [program]
    severities: [WARNING]
    causes: *clients
    over: *needs
    examples:
      - it: names the user
        given: {stack: {programs: [&bot {name: bot.service, manager: user, user: deploy, state: stopped, wanted: true, managerRuns: false}]}}
        then: {findings: [{kind: LINGER_MISSING, next: {command: sudo loginctl enable-linger deploy}}]}
      - it: lets one be whose user lingers
        given: {stack: {programs: [{<<: *bot, state: running, managerRuns: true, lingers: true}]}}
        then: {status: HEALTHY}

  PROGRAM_STOPPED:
    meaning: A managed program is meant to run, or a site needs it, and it is stopped.
    subjects: [program]
    severities: [WARNING]
    causes: *clients
    over: *needs
    examples:
      - it: warns of one that its manager is set to run
        given: {stack: {programs: [&stopped {<<: *worker, state: stopped, log: []}]}}
        then: {status: WARNING, findings: [{kind: PROGRAM_STOPPED, next: {command: sudo supervisorctl start worker}}]}
      - it: lets one be that is started by hand
        given: {stack: {programs: [{<<: *stopped, wanted: false}]}}
        then: {status: HEALTHY}
