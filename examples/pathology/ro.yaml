lang: ro
protocol: transcription
source: |
  Carcinom ductal invaziv al sânului stâng. Tumoră de 18 mm. Fără invazie limfovasculară. HER2 negativ. Ki-67 20%.
requirements:
  - text: Tumoră de 18 mm
    critical: true
  - text: Carcinom ductal invaziv al sânului stâng
    critical: true
  - text: HER2 negativ
    critical: true
  - text: Fără invazie limfovasculară
  - text: Ki-67 20%
