lang: en
protocol: transcription
source: |
  Chest CT. 14 mm nodule in the right upper lobe. No pleural effusion. No pneumothorax. Mild emphysema. Small hiatal hernia.
requirements:
  - text: 14 mm nodule in the right upper lobe
    critical: true
  - text: No pneumothorax
    critical: true
  - text: No pleural effusion
  - text: Mild emphysema
  - text: Hiatal hernia
