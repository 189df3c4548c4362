"""Reading protocol files."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from clinfid.model.faults import InputError
from clinfid.model.protocol import Protocol

SHIPPED = Path(__file__).parent / "protocols"


@cache
def load_protocol(name: str) -> Protocol:
    return msgspec.convert(_fields(name), Protocol)


def _fields(name: str) -> dict[str, Any]:
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
    if name not in shipped:
        raise InputError(f"there is no protocol {name!r}; choose from {', '.join(shipped)}")
    fields: dict[str, Any] = msgspec.yaml.decode(shipped[name].read_bytes())
    return _fields(fields.pop("extends")) | fields if "extends" in fields else fields
