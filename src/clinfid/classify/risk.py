"""The chance that a case holds a clinically significant error. For triage only."""

import math
from collections.abc import Sequence

from clinfid.model.results import Error

BASE = 0.03
"""The share of cases with a significant error among those in which none is found."""
CRITICAL, OTHER = 0.85, 0.25
"""The share of real errors that are significant, by what the rules call them."""


def risk(errors: Sequence[Error]) -> float:
    return 1 - (1 - BASE) * math.prod(1 - e.evidence * (CRITICAL if e.critical else OTHER) for e in errors)
