# The first rule whose conditions all hold decides. None of them is clinically validated.
criticality:
  - {name: question, critical: false, marked: [asked]}
  - {name: weak-evidence, critical: false, evidence_below: 0.4}
  - {name: small-measurement-change, critical: false, types: [NUM, REL], changed: [size, result], change_below: 0.1}
  - {name: medication, critical: true, about: [drug], types: [POL, UNIT, NUM, REL, ENTITY]}
  - {name: incidental, critical: false, marked: [minor], unmarked: [major]}
  - {name: polarity, critical: true, types: [POL]}
  - {name: side, critical: true, types: [LAT]}
  - {name: unit, critical: true, types: [UNIT]}
  - {name: value, critical: true, types: [NUM]}
  - {name: misattribution, critical: true, types: [REL]}
  - {name: time-course, critical: true, types: [TEMP]}
  - {name: certainty, critical: true, types: [CERT]}
  - {name: clinical-fact, critical: true, changed: [finding, drug, procedure, device, test, site, substance, contrast, unknown, quantity]}
  - {name: detail, critical: false}
