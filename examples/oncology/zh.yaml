lang: zh
protocol: ../protocols/oncology.yaml
source: |
  结肠腺癌。未见脑转移。肝转移灶22 mm。卡培他滨1500 mg每日两次。轻度恶心。每天散步。
requirements:
  - text: 未见脑转移
    critical: true
  - text: 结肠腺癌
    critical: true
  - text: 卡培他滨1500 mg每日两次
    critical: true
  - text: 肝转移灶22 mm
  - text: 轻度恶心
