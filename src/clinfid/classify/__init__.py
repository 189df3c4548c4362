"""From any assessor's verdicts to typed errors, their criticality and a case's risk."""
