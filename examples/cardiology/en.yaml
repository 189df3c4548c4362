lang: en
protocol: medication
source: |
  Atrial fibrillation. Ejection fraction 35%. Takes apixaban 5 mg twice daily. Bisoprolol 2.5 mg once daily. Atorvastatin 40 mg. Stop aspirin. Allergic to penicillin.
requirements:
  - text: Apixaban 5 mg twice daily
    critical: true
  - text: Stop aspirin
    critical: true
  - text: Allergic to penicillin
    critical: true
  - text: Bisoprolol 2.5 mg once daily
  - text: Atorvastatin 40 mg
