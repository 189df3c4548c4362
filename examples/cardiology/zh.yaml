lang: zh
protocol: medication
source: |
  心房颤动。射血分数35%。阿哌沙班5 mg每日两次。比索洛尔2.5 mg每日一次。阿托伐他汀40 mg。停用阿司匹林。青霉素过敏。
requirements:
  - text: 阿哌沙班5 mg每日两次
    critical: true
  - text: 停用阿司匹林
    critical: true
  - text: 青霉素过敏
    critical: true
  - text: 比索洛尔2.5 mg每日一次
  - text: 阿托伐他汀40 mg
