"""JSON Schemas of the files that people write, for editors and other tools."""

from typing import Any

import msgspec

from clinfid.model.written import WrittenSpecification
from clinfid.specify.protocol import ProtocolFile

SHAPES = {"specification": WrittenSpecification, "protocol": ProtocolFile}


def schema(name: str) -> dict[str, Any]:
    generated = msgspec.json.schema(SHAPES[name])
    if name == "protocol":
        generated["$defs"]["ProtocolFile"]["required"] = []
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"clinfid {name}"} | generated
