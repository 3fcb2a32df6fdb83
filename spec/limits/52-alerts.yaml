# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Alerts
limits:
  alertAttemptTimeout: {value: 10, unit: s, doc: "How long one attempt to send an alert or a heartbeat may take."}
  alertQueueLength: {value: 1000, unit: alerts, doc: "How many alerts wait for one endpoint. Beyond that, the oldest is dropped."}
  alertFirstRetry: {value: 1, unit: s, doc: "The wait after the first failure to send an alert. It doubles after each further one."}
  alertLongestRetry: {value: 1, unit: min, doc: "The longest wait between two attempts, unless the endpoint asks for more."}
  alertRetryAfter: {value: 1, unit: h, doc: "The longest wait that an endpoint can ask for with Retry-After."}
  alertRejections: {value: 3, unit: attempts, doc: "How often an endpoint must reject an alert's content before the alert is given up, so that it does not hold up the others."}
  alertAgeToGiveUp: {value: 10, unit: min, doc: "How old a rejected alert must be before it is given up."}
  alertAnswerBytes: {value: 4, unit: KiB, doc: "How much of an endpoint's answer is read."}
  alertSlackBytes: {value: 1700, unit: bytes, doc: "The longest details of an alert in Slack's format."}
  alertNtfyBytes: {value: 3500, unit: bytes, doc: "The longest details of an alert for ntfy, which turns a message of over 4,096 bytes into an attachment."}
  alertNamedSites: {value: 3, unit: sites, doc: "How many sites an alert names when an open incident takes more of them down."}
