# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: action_status
title: Action status
description: How an action stands, such as one that waits for approval.
effect: read
deadline: status
input:
  id: {type: string, max: 64, doc: From its result.}
output:
  id: {type: string, doc: The action's.}
  status: {type: ActionStatus}
  request: {type: Request, inline: true}
  requestedAt: {type: Time}
  results:
    type: list of object
    doc: One for each target.
    fields:
      target: {type: string, doc: Its own name.}
      result: {type: ActionResult, inline: true}
