lang: ro
protocol: transcription
source: |
  CT toracic. Nodul de 14 mm în lobul superior drept. Fără revărsat pleural. Fără pneumotorax. Emfizem ușor. Hernie hiatală mică.
requirements:
  - text: Nodul de 14 mm în lobul superior drept
    critical: true
  - text: Fără pneumotorax
    critical: true
  - text: Fără revărsat pleural
  - text: Emfizem ușor
  - text: Hernie hiatală
