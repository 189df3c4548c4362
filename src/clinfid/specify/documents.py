"""YAML that people write, checked against a record type. A mistake is reported with its line and a suggestion."""

import math
from collections.abc import Collection, Iterable, Iterator
from operator import ge, gt, le, lt
from typing import Any

import yaml
from msgspec import Struct, inspect
from rapidfuzz import fuzz, process

from clinfid.model.faults import InputError, located

MAX_DEPTH = 12
_YES = frozenset({"true", "yes", "y", "1", "x", "critical", "da", "adevărat", "是"})
_NO = frozenset({"false", "no", "n", "0", "", "non_critical", "non-critical", "nu", "fals", "否"})
_SHAPES: dict[type[yaml.Node], tuple[type[inspect.Type], ...]] = {
    yaml.MappingNode: (inspect.StructType, inspect.DictType),
    yaml.SequenceNode: (inspect.ListType, inspect.VarTupleType),
    yaml.ScalarNode: (inspect.StrType, inspect.LiteralType, inspect.BoolType, inspect.IntType, inspect.FloatType),
}
_QUOTE_IT = "if the text holds a colon, or begins with a bracket or a sign, put it in double quotes"
Place = tuple[str | int, ...]


class Document(Struct):
    name: str
    fields: dict[str, Any]
    lines: dict[Place, int]

    def where(self, *place: str | int) -> str:
        return f"{self.name}, line {self.lines[place]}" if place in self.lines else self.where(*place[:-1])


def closest(word: str, choices: Iterable[str], least: int = 60) -> str | None:
    found = process.extractOne(word, list(choices), scorer=fuzz.ratio, processor=str.lower, score_cutoff=least)
    return found[0] if found else None


def suggest(word: str, choices: Collection[str]) -> str:
    return f"did you mean {meant!r}?" if (meant := closest(word, choices)) else f"choose from {', '.join(choices)}"


def choose(word: str, choices: Iterable[str], what: str) -> str:
    if word not in (choices := list(choices)):
        raise InputError(f"unknown {what} {word!r}; {suggest(word, choices)}")
    return word


def yes_or_no(word: str) -> bool:
    if (said := word.strip().lower()) not in _YES | _NO:
        raise InputError(f"{word!r} is neither yes nor no; write true or false")
    return said in _YES


def read_documents(text: str, name: str, shape: type[Struct]) -> Iterator[Document]:
    """Every scalar is read as its field's type asks, so "No" and "120:80" stay text. Top-level keys may be missing."""
    try:
        _refuse_tricks(text, name)
        roots = list(yaml.compose_all(text, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as fault:
        mark = fault.context_mark if fault.context_mark and "quoted" in str(fault.context) else fault.problem_mark
        advice = f"indent with spaces, entries of one list alike; {_QUOTE_IT}"
        raise InputError(f"{name}, line {mark.line + 1 if mark else 1}: {fault.problem}; {advice}") from None
    except yaml.YAMLError as fault:
        raise InputError(f"{name}: {str(fault).splitlines()[0]}") from None
    wanted = inspect.type_info(shape)
    for root in roots:
        if root.value != "":
            document = Document(name, {}, {})
            document.fields = _value(root, wanted, (), document)
            yield document


def _refuse_tricks(text: str, name: str) -> None:
    """Aliases can blow a small file up, and deep nesting overflows the parser's stack."""
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            problem = f"nested over {MAX_DEPTH} deep" if depth > MAX_DEPTH else "aliases are not read; write it out"
            raise InputError(f"{name}, line {event.start_mark.line + 1 if event.start_mark else 1}: {problem}")


def _options(wanted: inspect.Type) -> tuple[inspect.Type, ...]:
    return wanted.types if isinstance(wanted, inspect.UnionType) else (wanted,)


def _value(node: yaml.Node, wanted: inspect.Type, place: Place, document: Document) -> Any:
    document.lines.setdefault(place, node.start_mark.line + 1)
    options = _options(wanted)
    fitting = next((option for option in options if isinstance(option, _SHAPES[type(node)])), None)
    label = next((repr(step) for step in reversed(place) if isinstance(step, str)), "the file")
    if isinstance(fitting, inspect.StructType | inspect.DictType):
        return _mapping(node, fitting, place, document)
    if isinstance(fitting, inspect.ListType | inspect.VarTupleType):
        if len(node.value) < (fitting.min_length or 0):
            raise InputError(f"{document.where(*place)}: an entry of {label} needs {fitting.min_length} items or more")
        return [_value(item, fitting.item_type, (*place, at), document) for at, item in enumerate(node.value)]
    with located(document.where(*place)):
        if fitting:
            return _scalar(node.value, fitting, label)
        if isinstance(options[0], _SHAPES[yaml.SequenceNode]):
            raise InputError(f"{label} needs a list here: one '- item' a line, or [one, two]")
        if isinstance(options[0], _SHAPES[yaml.MappingNode]):
            raise InputError(f"{label} needs 'name: value' lines here")
        raise InputError(f"{label} needs one value; {_QUOTE_IT}")


def _mapping(
    node: yaml.Node, wanted: inspect.StructType | inspect.DictType, place: Place, document: Document
) -> dict[str, Any]:
    if isinstance(wanted, inspect.StructType):
        types = {field.name: field.type for field in wanted.fields}
    else:
        names = (name for key in _options(wanted.key_type) for name in getattr(key, "values", ()))
        types = dict.fromkeys(names, wanted.value_type)
    found: dict[str, Any] = {}
    for key, value in node.value:
        with located(f"{document.name}, line {key.start_mark.line + 1}"):
            name = choose(key.value if isinstance(key.value, str) else "[...]", types, "key")
            if name in found:
                raise InputError(f"{name!r} is given twice; begin a new entry with '- ', or a new source with '---'")
        document.lines[*place, name] = key.start_mark.line + 1
        found[name] = _value(value, types[name], (*place, name), document)
    for field in wanted.fields if place and isinstance(wanted, inspect.StructType) else ():
        if field.required and field.name not in found:
            raise InputError(f"{document.where(*place)}: this entry needs {field.name!r}")
    return found


def _scalar(written: str, wanted: inspect.Type, label: str) -> object:
    if isinstance(wanted, inspect.BoolType):
        return yes_or_no(written)
    if isinstance(wanted, inspect.LiteralType):
        return choose(written, map(str, wanted.values), f"value of {label}:")
    if not isinstance(wanted, inspect.IntType | inspect.FloatType):
        return written
    whole = isinstance(wanted, inspect.IntType)
    try:
        number = float(written)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (whole and not number.is_integer()):
        raise InputError(f"{label} needs a number such as {2 if whole else 0.5}")
    limits = {
        "at least": (wanted.ge, ge),
        "over": (wanted.gt, gt),
        "at most": (wanted.le, le),
        "under": (wanted.lt, lt),
    }
    for words, (limit, holds) in limits.items():
        if limit is not None and not holds(number, limit):
            raise InputError(f"{label} must be {words} {limit}")
    return int(number) if whole else number
