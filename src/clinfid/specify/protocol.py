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
    default_rules = msgspec.yaml.decode(SHIPPED.with_name("criticality.yaml").read_bytes())
    return msgspec.convert(default_rules | _fields(name), Protocol)


def _fields(name: str) -> dict[str, Any]:
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
    if name not in shipped:
        raise InputError(f"there is no protocol {name!r}; choose from {', '.join(shipped)}")
    fields: dict[str, Any] = msgspec.yaml.decode(shipped[name].read_bytes())
    return _fields(fields.pop("extends")) | fields if "extends" in fields else fields
