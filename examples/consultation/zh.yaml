lang: zh
protocol: summary
source: |
  医生：您好，哪里不舒服？
  患者：我咳嗽三天了。
  医生：有发热吗？
  患者：没有。
  医生：还有别的病吗？
  患者：我有哮喘。我在用沙丁胺醇。我对青霉素过敏。
requirements:
  - text: 青霉素过敏
    critical: true
  - text: 哮喘
    critical: true
  - text: 咳嗽三天
  - text: 无发热
  - text: 沙丁胺醇
