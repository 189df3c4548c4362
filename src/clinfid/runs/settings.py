"""The `[tool.clinfid]` table of pyproject.toml."""

import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct

from clinfid.model.faults import InputError
from clinfid.read.files import read_text


class Settings(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """Nothing here can send text anywhere: a file that is found, and not named, must not be able to."""

    lang: str | None = None
    protocol: str | None = None
    spec: Path | None = None
    terms: tuple[Path, ...] = ()
    max_critical: int | None = None
    min: dict[str, float | str] = {}
    max: dict[str, float | str] = {}
    baseline: Path | None = None
    baseline_system: str | None = None
    waivers: Path | None = None
    junit: Path | None = None
    markdown: Path | None = None


def nearest_pyproject() -> Path | None:
    here = Path.cwd()
    return next((path for folder in (here, *here.parents) if (path := folder / "pyproject.toml").is_file()), None)


def read_settings(path: Path) -> Settings | None:
    """None where the file has no such table. Paths in it are taken from the file's own folder."""

    def beside(_: type, value: object) -> Path:
        if not isinstance(value, str):
            raise TypeError("Expected a path in quotes")
        return path.parent / value

    try:
        tools = tomllib.loads(read_text(path, "utf-8")).get("tool")
        if not isinstance(tools, dict) or "clinfid" not in tools:
            return None
        settings = msgspec.convert(tools["clinfid"], Settings, dec_hook=beside)
    except tomllib.TOMLDecodeError as fault:
        raise InputError(f"{path}: {fault}") from None
    except msgspec.ValidationError as fault:
        known = ", ".join(Settings.__struct_encode_fields__)
        raise InputError(f"{path}, [tool.clinfid]: {fault}; the settings are {known}") from None
    if settings.protocol and (own := path.parent / settings.protocol).is_file():
        return msgspec.structs.replace(settings, protocol=str(own))
    return settings
