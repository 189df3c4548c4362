"""Results that are absent, cut off or impossible. They are flagged as written and never repaired."""

import re
from collections.abc import Iterator, Sequence

from clinfid.gaps.recovery import Recovery
from clinfid.gaps.statements import Lack, Mention, Statement
from clinfid.gaps.tables import Limit, Rules
from clinfid.languages.entries import split_forms
from clinfid.model.gaps import Slot

REACH = 40
"""Characters between a test's name and its value."""
LARGEST_SCORE = 16
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_THOUSANDS = re.compile(r"\d{1,3}(?:[.,]\d{3})+")
_NAMES = ("test", "analyte", "vital")
_OTHER_OWNERS = ("finding", "site", "drug", "procedure", "device")
_RESULTS = ("quantity", "number", "result_word", "contrast", "quality", "finding", "negation", "negation_after")


class ValueRules:
    def __init__(self, rules: Rules) -> None:
        self._scores, self._limits = rules.scores, rules.limits

    def __call__(self, statement: Statement, earlier: Sequence[Statement], order: bool) -> Iterator[Lack]:
        value: Slot = "dose" if order else "value"
        broken = statement.all("corrupted")
        for mention in broken:
            yield self._lack(value, "corrupted_value", mention)
        for unit in statement.all("unit") if not order else ():
            if _is_orphan(unit, statement):
                broken.append(unit)
                yield self._lack(value, "unit_without_value", _owner(unit, statement) or unit)
        for blank in statement.all("blank") if not order and not broken else ():
            following = statement.within(blank.end, blank.end + 3, "number")
            yield self._lack("entity" if following else "value", "blank", blank)
            broken.append(blank)
        for number in statement.all("number"):
            if not any(number.start <= b.end + 1 and b.start <= number.end for b in broken) and not order:
                yield from self._number(number, statement, earlier)
        if not order and not broken:
            yield from self._absent(statement)

    def _lack(self, slot: Slot, rule: str, about: Mention) -> Lack:
        return Lack("ENC", slot, rule, about, self._scores[rule])

    def _number(self, number: Mention, statement: Statement, earlier: Sequence[Statement]) -> Iterator[Lack]:
        around = [mention for mention in statement.mentions if mention.overlaps(number)]
        tags = frozenset[str]().union(*(mention.tags for mention in around))
        if not tags.isdisjoint(("term", "unit", "clock", "ordinal", *_NAMES)) or {"level_code", "shape_code"} <= tags:
            return
        quantity = next((m.quantity for m in around if m.quantity and m.quantity.shape != "code"), None)
        owner = _owner(number, statement)
        classes = [tag for m in (statement.beside(owner, "word", "term", *_NAMES) if owner else ()) for tag in m.tags]
        limits = [row for tag in (*classes, *tags, "any") for row in self._limits.get(tag, ())]
        changed = owner and statement.within(owner.end, number.start, "difference")
        if not changed and _is_impossible(
            statement.text[number.start : number.end], quantity.unit if quantity else None, limits
        ):
            yield self._lack("value", "impossible_value", number)
        elif "in_time" in tags:
            return
        elif not owner:
            yield from self._nameless(number, tags, statement, earlier)
        elif (
            "measured" not in tags
            and "unitless" not in classes
            and not statement.within(0, number.start, "heading_unit")
        ):
            # A small whole number after an unlisted name may well be a score.
            figure = statement.text[number.start : number.end]
            reported = statement.section == "results" and not (figure.isdigit() and int(figure) < LARGEST_SCORE)
            rule = (
                "result_without_unit"
                if "analyte" in classes
                else "test_without_unit"
                if reported
                else "score_without_unit"
            )
            if "vital" in classes:
                others = statement.all("vital_unit")
                rule = "result_without_unit" if others else "vital_without_unit"
            told = [e for e in earlier for m in e.all("test") if m.key == owner.key and e.has("unit")]
            # In "from 120 to 80 g/L" one unit serves both.
            later = statement.within(number.end, number.end + 12, "measured")
            if not (later and _owner(later[0], statement, past_numbers=True) is owner):
                antecedent = told[-1].antecedent(told[-1].all("unit")[:1]) if told else None
                yield Lack("ENC", "unit", rule, owner, self._scores[rule], antecedent)

    def _nameless(
        self, number: Mention, tags: frozenset[str], statement: Statement, earlier: Sequence[Statement]
    ) -> Iterator[Lack]:
        unit = statement.within(number.end, number.end + 2, "lab_unit")
        closes = number.end >= len(statement.folded.rstrip(" ."))
        repeated = statement.has("repeat", "trend") or not statement.has("term") or (closes and bool(earlier))
        if not unit and not (repeated and ("measured" not in tags or statement.has("vital_unit", "repeat"))):
            return
        results = [m for m in statement.within(0, number.start, "lab_unit", "vital_unit") if m.end < number.start]
        start = results[-1].end if results else 0
        others = ("drug", "substance", "site", "rare") if unit else ("site", "finding")
        names = [
            name
            for name in statement.within(start, number.end + 24, *_NAMES, *others)
            if (name.start < number.start or (name.clause == number.clause and "test" in name.tags))
            and not statement.beside(name, "word", "link", "unit", "repeat", "reporting")
            and ("rare" not in name.tags or name.clause == number.clause)
        ]
        compared = results and statement.within(start, number.start, "trend", "repeat", "reference", "time", "day")
        if names or compared or (results and results[-1].clause == number.clause and "(" in statement.folded):
            return
        measured = [other for other in earlier if other.has("number")]
        if only := Recovery.only(measured, *_NAMES):
            yield Lack("ENC", "entity", "nameless_result", number, 1, only[0].antecedent([only[1]]))
        elif unit or (statement.has("repeat") and any(other.has(*_NAMES) for other in measured)):
            yield self._lack("entity", "nameless_result", number)

    def _absent(self, statement: Statement) -> Iterator[Lack]:
        """A test that is reported, with nothing after its name."""
        if statement.has("requesting", "hypothetical") and not statement.has("lab_unit"):
            return
        end = len(statement.folded.rstrip(" .!"))
        for link in statement.all("reports_value"):
            if link.end == end and (result := statement.within(link.start - 12, link.start, "result_noun")):
                yield self._lack("value", "absent_result", result[-1])
        names = [name for name in statement.stated("analyte", "vital") if not statement.beside(name, "word", "normal")]
        for name in names:
            following = next((n for n in names if n.start >= name.end), None)
            end = following.start if following and following.clause == name.clause else len(statement.text)
            rest = [m for m in statement.mentions if name.end <= m.start < end and m.clause == name.clause]
            holder = statement.beside(name, "word", "finding", "drug", "procedure", "site", "device")
            if any(not m.tags.isdisjoint((*_RESULTS, "affirmation")) and "link" not in m.tags for m in rest) or holder:
                continue
            linked = bool(statement.within(name.end, end, "reports_value")) and not any(
                m.tags.isdisjoint(("reports_value", "light", "verb", "colon", "preposition", "comma", "pause", "link"))
                for m in rest
            )
            before = [m for m in statement.beside(name, "clause", *_RESULTS) if m.end <= name.start]
            preceded = before and (before[-1].tags.isdisjoint(("measured", "number")) or not statement.all("measured"))
            listed = any(not m.tags.isdisjoint(("and", "or")) or statement.folded[m.start] in "、/" for m in rest)
            touching = following and end == following.start and following.start - name.end < 1
            valued = any(_owner(n, statement) for n in statement.all("number"))
            bare = not any(m.tags.isdisjoint(("light", "comma", "pause", "colon")) for m in rest)
            if linked or (
                valued
                and bare
                and statement.section != "assessment"
                and not preceded
                and not listed
                and "extent_word" not in name.tags
                and not touching
                and _is_alone(name, statement)
            ):
                rule = "absent_result" if linked else "absent_in_list"
                yield self._lack("value", rule, name)
                if not statement.beside(name, "word", "unitless"):
                    yield self._lack("unit", rule, name)


def _is_alone(name: Mention, statement: Statement) -> bool:
    """False in "sodium, potassium and urea are normal", where the result comes after the list."""
    later = [m for m in statement.all(*_RESULTS) if m.start >= name.end]
    return not later or not later[0].tags.isdisjoint(("number", "quantity"))


def _owner(value: Mention, statement: Statement, past_numbers: bool = False) -> Mention | None:
    """The test whose result a number or a unit is."""
    for mention in reversed(statement.mentions):
        if mention.end > value.start:
            continue
        if mention.clause != value.clause or value.start - mention.end > REACH:
            return None
        if not mention.tags.isdisjoint(_NAMES) and not _is_generic(mention, statement):
            return max(statement.beside(mention, "word", *_NAMES), key=lambda m: (bool(m.key), m.end - m.start))
        if statement.beside(mention, "word", *_NAMES, "clock", "in_time"):
            continue
        unlisted = "substance" in mention.tags or ("rare" in mention.tags and statement.folded[mention.start].isascii())
        if statement.section == "results" and unlisted and value.start - mention.end < 3:
            return mention
        if not mention.tags.isdisjoint(_OTHER_OWNERS) or ("number" in mention.tags and not past_numbers):
            return None
    return None


def _is_generic(name: Mention, statement: Statement) -> bool:
    """True of "the blood test", which does not say what was measured."""
    return any(m.start <= name.start and name.end <= m.end for m in statement.all("reporting"))


def _is_orphan(unit: Mention, statement: Statement) -> bool:
    before = statement.folded[: unit.start].rstrip(" +x×*-")
    counted = before[-1:].isdigit() and not any(name.end == len(before) for name in statement.all(*_NAMES))
    in_name = any(term.start < unit.start or term.end > unit.end for term in statement.beside(unit, "word", "term"))
    if counted or in_name or statement.beside(unit, "word", "heading_unit", "corrupted"):
        return False
    spelled = (m for m in statement.all("quantity") if m.start < unit.start <= m.end + 1)
    return not any(spelled) and not any(
        m.start < unit.start <= m.end + 1 for m in statement.all("unit", "vague_number")
    )


def _is_impossible(written: str, unit: str | None, limits: list[Limit]) -> bool:
    rows = [row for row in limits if (unit or "none") in split_forms(row.units)]
    for figure in _FIGURE.findall(written) if rows else ():
        if _THOUSANDS.fullmatch(figure) or len(re.findall("[.,]", figure)) > 1:
            continue
        if not all(row.low <= float(figure.replace(",", ".")) <= row.high for row in rows):
            return True
    return False
