extends: transcription
name: summary
task: A note must keep the source's clinical facts, in any words and order, and may state nothing that the source does not support.

require:
  kinds: [finding, drug, procedure, test, device]
  questions: false
  critical_kinds: [finding, drug]

matching:
  reach: document
  report_from: 0.5
  firm_from: 0.9
