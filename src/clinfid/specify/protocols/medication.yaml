extends: transcription
name: medication
task: Every medicine must survive with its dose, route, frequency, start or stop, and any allergy to it. Nothing may be added.
domain: medication

require:
  kinds: [drug]
  questions: false
  critical_kinds: [drug]
  details: [dose, frequency, route, duration, action]
  details_within: 1
  waive: [words]

matching:
  # A medicine list is reordered freely, yet a dose must stay beside its drug.
  reach: sentence
