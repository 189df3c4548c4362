lang: ro
protocol: medication
source: |
  Fibrilație atrială. Fracție de ejecție 35%. Apixaban 5 mg de două ori pe zi. Bisoprolol 2,5 mg o dată pe zi. Atorvastatină 40 mg. Se oprește aspirina. Alergic la penicilină.
requirements:
  - text: Apixaban 5 mg de două ori pe zi
    critical: true
  - text: Se oprește aspirina
    critical: true
  - text: Alergic la penicilină
    critical: true
  - text: Bisoprolol 2,5 mg o dată pe zi
  - text: Atorvastatină 40 mg
