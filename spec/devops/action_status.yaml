# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: action_status
title: Action status
description: How an action stands, such as one that waits for approval.
effect: read
deadline: query
relays: It shows what the audit log has recorded of an action.
input:
  id: {type: string, max: 64, doc: From its result.}
output:
  report: {type: ActionReport, inline: true}
