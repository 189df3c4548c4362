"""The prompts, and the replies that each one allows."""

from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from clinfid.model.units import Polarity

PROMPTS = Path(__file__).with_name("prompts")


@cache
def prompt(name: str) -> str:
    return (PROMPTS / f"{name}.txt").read_text(encoding="utf-8")


class Judgement(Struct, frozen=True, forbid_unknown_fields=True):
    quote: str
    verdict: Literal[
        "stated",
        "missing",
        "detail_missing",
        "polarity",
        "side",
        "value",
        "unit",
        "entity",
        "owner",
        "time",
        "certainty",
    ]


class Fact(Struct, frozen=True, forbid_unknown_fields=True):
    quote: str
    polarity: Polarity
    certainty: Literal["definite", "possible"]


class Facts(Struct, frozen=True, forbid_unknown_fields=True):
    facts: list[Fact]
