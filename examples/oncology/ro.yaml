lang: ro
protocol: ../protocols/oncology.yaml
source: |
  Adenocarcinom de colon. Fără metastaze cerebrale. Metastază hepatică de 22 mm. Capecitabină 1500 mg de două ori pe zi. Neuropatie ușoară. Se plimbă zilnic.
requirements:
  - text: Fără metastaze cerebrale
    critical: true
  - text: Adenocarcinom de colon
    critical: true
  - text: Capecitabină 1500 mg de două ori pe zi
    critical: true
  - text: Metastază hepatică de 22 mm
  - text: Neuropatie ușoară
