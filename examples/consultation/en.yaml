lang: en
protocol: summary
source: |
  Doctor: Good morning. What brings you in?
  Patient: I have had a cough for three days.
  Doctor: Any fever?
  Patient: No.
  Doctor: Any other conditions?
  Patient: I have asthma. I take salbutamol. I am allergic to penicillin.
requirements:
  - text: Allergic to penicillin
    critical: true
  - text: Asthma
    critical: true
  - text: Cough for three days
  - text: No fever
  - text: Salbutamol
