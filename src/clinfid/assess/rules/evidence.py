"""How sure it is that a difference in wording is one in meaning.

Each difference is described by named observations. Their weights, in evidence.toml, add up to log-odds.
"""

import math
import tomllib
from functools import cache
from pathlib import Path

Grounds = dict[str, float]
WEIGHTS = Path(__file__).with_name("evidence.toml")
FLOORS = {
    "changed in a copied passage": 0.35,
    "gone with its sentence": 0.35,
    "measure gone": 0.35,
    "side gone": 0.35,
    "one finding for another": 0.35,
    "one code for another": 0.55,
    "one thing for another": 0.55,
    "measures exchanged": 0.55,
    "a name with a place more": 0.55,
    "affirmed in so many words": 0.55,
    "a sentence of its own": 0.55,
    "dangerous and gone": 0.55,
    "a word and its opposite": 0.8,
    "a finding plainly flipped": 0.6,
    "a denial plainly lost": 0.91,
}
"""Reported whatever the weights say: nothing is invisible, and a missed critical error is the worst fault."""


CEILINGS = {"one unknown word": 0.75}
"""Seen, but not interpreted: this needs review."""


@cache
def _weights() -> Grounds:
    return tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))


def weigh(grounds: Grounds) -> float:
    weights = _weights()
    chance = 1 / (1 + math.exp(-sum(weights.get(name, 0.0) * value for name, value in grounds.items())))
    chance = min(chance, *(ceiling if name in grounds else 1 for name, ceiling in CEILINGS.items()))
    return max(chance, *(floor * (name in grounds) for name, floor in FLOORS.items()))
