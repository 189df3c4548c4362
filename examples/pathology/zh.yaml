lang: zh
protocol: transcription
source: |
  左乳浸润性导管癌。肿瘤大小18 mm。未见脉管侵犯。HER2阴性。Ki-67 20%。
requirements:
  - text: 肿瘤大小18 mm
    critical: true
  - text: 左乳浸润性导管癌
    critical: true
  - text: HER2阴性
    critical: true
  - text: 未见脉管侵犯
  - text: Ki-67 20%
