types:
  State: {type: enum, doc: A state., values: {up: Up., down: Down.}}
  Gauge: {type: object, doc: A gauge., fields: {level: {type: number, doc: Its level.}}}
evidence:
  gauge: {type: Gauge, typical: {level: 1}}
