lang: ro
protocol: summary
source: |
  Medic: Bună ziua. Ce vă supără?
  Pacient: Am tuse de trei zile.
  Medic: Aveți febră?
  Pacient: Nu.
  Medic: Alte boli?
  Pacient: Am astm. Iau salbutamol. Sunt alergic la penicilină.
requirements:
  - text: Alergic la penicilină
    critical: true
  - text: Astm
    critical: true
  - text: Tuse de trei zile
  - text: Fără febră
  - text: Salbutamol
