# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The loop breaker and the shield
limits:
  loopRememberedSteps: {value: 64, unit: steps, doc: "How many steps the breaker remembers. Three rounds of the longest cycle must fit."}
  loopCallsWithoutResults: {value: 16, unit: calls, doc: "After this many calls with no result reported, the breaker judges calls without their results."}
  loopRepeatWindow: {value: 6, unit: steps, doc: "How many steps, the next call included, are searched for a repeated call."}
  loopRepeats: {value: 3, unit: calls, doc: "The breaker trips at this many equal calls that make no progress."}
  loopPollingWindow: {value: 16, unit: steps, doc: "How many steps are searched for a repeated call when the agent seems to be waiting for something."}
  loopPollingRepeats: {value: 5, unit: calls, doc: "The breaker trips at this many equal calls when the agent seems to be waiting for something."}
  loopRewordingWindow: {value: 10, unit: steps, doc: "How many steps are searched for the same question in other words."}
  loopLooseRewordings: {value: 4, unit: calls, doc: "The breaker trips at this many calls that are only loosely alike and bring nothing new."}
  loopLongestCycle: {value: 16, unit: steps, doc: "The longest cycle of calls that the breaker finds."}
  loopShortCycle: {value: 4, unit: steps, doc: "A cycle of waiting calls that is no longer than this may go round once more than a longer one."}
  loopWanderSteps: {value: 24, unit: steps, doc: "The breaker trips after this many steps with nothing new, if they use only a few calls."}
  loopWanderCalls: {value: 8, unit: calls, doc: "How many different calls count as only a few."}
  loopComparedTextBytes: {value: 512, unit: bytes, doc: "The longest argument that is compared by its wording. A longer one must be equal."}
  loopEmptyResultBytes: {value: 256, unit: bytes, doc: "The longest result that can count as saying that nothing was found."}
  shieldPassMark: {value: 1000, unit: points, doc: "The score at which the shield flags a short text that no rule fits. Each 100 points multiply the odds of an attack by e."}
  shieldShortTextBytes: {value: 256, unit: bytes, doc: "Beyond this length, a text needs a higher score, since more of it could reach the mark by chance."}
  shieldLooseRuleBytes: {value: 4, unit: KiB, doc: "The longest text to which the shield applies its loose rules."}
  shieldEncodingLayers: {value: 3, unit: layers, doc: "How many encodings inside one another, such as base64 and hex, the shield undoes."}
  shieldEscapeLayers: {value: 3, unit: layers, doc: "How many layers of escapes the shield undoes."}
