lang: en
protocol: transcription
source: |
  Invasive ductal carcinoma of the left breast. Tumour size 18 mm. No lymphovascular invasion. HER2 negative. Ki-67 20%.
requirements:
  - text: Tumour size 18 mm
    critical: true
  - text: Invasive ductal carcinoma of the left breast
    critical: true
  - text: HER2 negative
    critical: true
  - text: No lymphovascular invasion
  - text: Ki-67 20%
