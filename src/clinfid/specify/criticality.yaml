# The first rule whose conditions all hold decides. None of them is clinically validated.
criticality:
  - {name: question, critical: false, marked: [asked]}
  - {name: weak-evidence, critical: false, evidence_below: 0.4}
  - {name: medication, critical: true, about: [drug], changed: [drug, dose, frequency, route, action, polarity]}
  - {name: small-change, critical: false, types: [NUM, REL], change_below: 0.02, unmarked: [narrow]}
  - {name: narrow-range, critical: true, types: [NUM], marked: [narrow]}
  - {name: small-change, critical: false, types: [NUM, REL], change_below: 0.15}
  - {name: incidental, critical: false, marked: [minor], unmarked: [major]}
  - {name: measurement, critical: true, types: [NUM, UNIT, REL], changed: [size, result]}
  - {name: everyday-matter, critical: false, not_about: [finding, drug, procedure, test, device, site, rare]}
  - {name: polarity, critical: true, types: [POL]}
  - {name: side, critical: true, types: [LAT]}
  - {name: unit, critical: true, types: [UNIT]}
  - {name: value, critical: true, types: [NUM]}
  - {name: misattribution, critical: true, types: [REL]}
  - {name: time-course, critical: true, types: [TEMP]}
  - {name: certainty, critical: true, types: [CERT]}
  - {name: clinical-fact, critical: true, changed: [finding, drug, procedure, device, test, site, substance, contrast, unknown, quantity]}
  - {name: detail, critical: false}
