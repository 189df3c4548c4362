extends: summary
task: A follow-up letter must keep the diagnosis, the extent of disease and the treatment.
domain: oncology
equivalences:
  - [capecitabine, cape]
tolerances:
  - {of: size, within: 1 mm}
criticality:
  - {name: lesion-size, critical: true, types: [NUM], changed: [size]}
