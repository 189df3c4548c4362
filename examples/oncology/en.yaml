lang: en
protocol: ../protocols/oncology.yaml
source: |
  Colon adenocarcinoma. No brain metastases. Liver metastasis of 22 mm. Capecitabine 1500 mg twice daily. Mild neuropathy. Walks every day.
requirements:
  - text: No brain metastases
    critical: true
  - text: Colon adenocarcinoma
    critical: true
  - text: Capecitabine 1500 mg twice daily
    critical: true
  - text: Liver metastasis of 22 mm
  - text: Mild neuropathy
