"""JSON and JSON Lines, as Python and pandas write them."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from clinfid.model.faults import InputError
from clinfid.read import limits

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise InputError(f"the key {key!r} is there twice")
            seen.add(key)
    return members


# pandas writes a missing value as NaN.
_DECODER = json.JSONDecoder(object_pairs_hook=_members, parse_constant=lambda _: None)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.MAX_NESTING + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return False
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return True


def parse_json(text: str) -> Any:
    deep = InputError(f"the JSON is nested over the limit of {limits.MAX_NESTING} levels")
    try:
        value = _DECODER.decode(text)
        if text.count("[") + text.count("{") > limits.MAX_NESTING and _too_deep(value):
            raise deep
        if _SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise deep from None
    except UnicodeEncodeError as fault:
        half = f"\\u{ord(fault.object[fault.start]):04x}"
        raise InputError(f"the JSON holds {half}, half of a character (a lone surrogate); remove it") from None
    except json.JSONDecodeError as fault:
        line = f"line {fault.lineno}, " if "\n" in text.strip() else ""
        raise InputError(f"not valid JSON at {line}column {fault.colno}: {fault.msg}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("the JSON holds a number that is too long") from None
    return value


def holds_lines(text: str) -> bool:
    """Whether a .json file is JSON Lines, as NeMo's manifests are."""
    return bool(re.match(r"\s*\{[^\n]*\}[ \t]*\n\s*\{", text))


def holds_array(lines: Iterable[str]) -> bool:
    """Whether a .jsonl file is one JSON array after all."""
    return next(filter(None, map(str.strip, lines)), "").startswith("[")


def json_lines(lines: Iterable[str]) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield f"row {number}", parse_json(line.rstrip())
            except InputError as fault:
                raise InputError(f"row {number}: {fault}") from None
