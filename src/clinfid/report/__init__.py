"""Results, written for people and for programs."""

NOTICE = (
    "The method and its criticality rules are not clinically validated. "
    "Fidelity is not correctness, completeness or safety."
)
