"""What a sentence must state, and the words that state it: the shipped tables under a hospital's changes."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from clinfid import languages
from clinfid.model.faults import InputError
from clinfid.model.gaps import Slot

Names = tuple[str, ...]
Reach = Literal["word", "clause", "near", "sentence"]
Table = TypeVar("Table")


class Need(Struct, frozen=True, forbid_unknown_fields=True):
    """A slot that a class of words calls for. Every list names classes; docs/gaps.md explains the fields."""

    slot: Slot
    when: Names
    met_by: Names
    beside: Names = ()
    reach: Reach = "near"
    met_within: Reach = "sentence"
    unless: Names = ()
    unless_beside: Names = ()
    sections: Names = ()
    except_sections: Names = ()
    score: float = 0.8
    recoverable: bool = True
    question: str = ""


class Orders(Struct, frozen=True, forbid_unknown_fields=True):
    sections: Names
    """Where any drug is an order."""
    narrative_sections: Names
    """Where a drug is an order only beside a verb of ordering."""
    slots: tuple[Slot, ...]


class Limit(Struct, frozen=True, forbid_unknown_fields=True, array_like=True):
    """What a living patient can have, in any of these units."""

    units: str
    low: float
    high: float


class Words(Struct, frozen=True, forbid_unknown_fields=True):
    """Word lists and patterns by class."""

    clinical: dict[str, str] = {}
    grammar: dict[str, str] = {}
    patterns: dict[str, str] = {}
    sections: dict[str, str] = {}
    questions: dict[str, str] = {}


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    threshold: float
    regions: Names
    implies: dict[str, Names]
    needs: dict[str, Need]
    orders: Orders
    scores: dict[str, float]
    limits: dict[str, tuple[Limit, ...]]
    terse_sections: Names
    """Where a bare list is the complete form, and not telegraphic."""
    shared: Words
    languages: dict[str, Words] = {}


def _toml(path: Path) -> dict[str, Any]:
    try:
        return msgspec.toml.decode(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), type=dict[str, Any])
    except OSError as fault:
        raise InputError(f"{path}: {fault.strerror}") from None
    except (msgspec.MsgspecError, UnicodeError) as fault:
        raise InputError(f"{path}: {fault}") from None


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], new) if isinstance(new, dict) and isinstance(base.get(key), dict) else new
        for key, new in changes.items()
    }


def _folder(folder: Path) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for path in sorted(folder.glob("*.toml")):
        table = _merged(table, _toml(path))
    return table


def _checked(table: dict[str, Any], shape: type[Table], origin: Path) -> Table:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as fault:
        raise InputError(f"{origin}: {fault}") from None


def load_rules(changes: Path | None = None) -> Rules:
    shipped = languages.HERE / "gaps"
    rules = _checked(_merged(_folder(shipped), _toml(changes) if changes else {}), Rules, changes or shipped)
    for name, score in [("threshold", rules.threshold), *rules.scores.items()]:
        _check_score(name, score, changes)
    for name, need in rules.needs.items():
        _check_score(name, need.score, changes)
    for code, words in rules.languages.items():
        if code not in languages.folders():
            raise InputError(f"{changes}: the language {code!r} is not supported")
        for name, pattern in words.patterns.items():
            try:
                re.compile(pattern)
            except re.error as fault:
                raise InputError(f"{changes}: the pattern {name!r}: {fault}") from None
    return rules


def _check_score(name: str, score: float, origin: Path | None) -> None:
    if not 0 <= score <= 1:
        raise InputError(f"{origin}: the score of {name!r} must be between 0 and 1")


@cache
def _shipped_words(code: str) -> Words:
    folder = languages.folders()[code] / "gaps"
    if not folder.is_dir():
        raise InputError(f"the language {code!r} has no words for finding gaps: {folder} does not exist")
    return _checked(_folder(folder), Words, folder)


def load_words(code: str, rules: Rules) -> Words:
    """The shared words, the language's and the hospital's. Lists and patterns add up; a question replaces another."""
    layers = [rules.shared, _shipped_words(code), rules.languages.get(code, Words())]

    def joined(field: str) -> dict[str, str]:
        tables: list[dict[str, str]] = [getattr(layer, field) for layer in layers]
        return {name: "|".join(t[name] for t in tables if name in t) for table in tables for name in table}

    questions = {name: text for layer in layers for name, text in layer.questions.items()}
    return Words(joined("clinical"), joined("grammar"), joined("patterns"), joined("sections"), questions)
