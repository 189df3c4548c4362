lang: zh
protocol: transcription
source: |
  胸部CT。右肺上叶见14 mm结节。未见胸腔积液。未见气胸。轻度肺气肿。食管裂孔疝。
requirements:
  - text: 右肺上叶14 mm结节
    critical: true
  - text: 无气胸
    critical: true
  - text: 无胸腔积液
  - text: 轻度肺气肿
  - text: 食管裂孔疝
