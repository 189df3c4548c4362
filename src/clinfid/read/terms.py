"""Users' own vocabulary, from a table or an OBO file."""

import re
from collections.abc import Iterator
from pathlib import Path

from clinfid.languages import USER_RANK
from clinfid.languages.entries import Entry, split_forms
from clinfid.model.faults import InputError
from clinfid.model.terms import CLINICAL
from clinfid.read.files import read_plain
from clinfid.read.tables import is_table, read_rows

KINDS = CLINICAL | {"plain", "light"}


def read_terms_file(path: Path) -> Iterator[Entry]:
    if path.suffix.lower() == ".obo":
        return _obo(path)
    if is_table(path):
        return _table(path)
    raise InputError(f"{path}: terms come as .csv, .tsv, .xlsx, .json, .jsonl or .obo")


def _entries(name: str, synonyms: list[str], kind: str, origin: str) -> Iterator[Entry]:
    """The synonyms are read as the name, so they join whatever group the name is in already."""
    # A kind of the user's overrules the shipped lists; without one, the name is a finding only if they lack it.
    yield Entry([name], kind or "finding", rank=USER_RANK if kind else -1, origin=origin)
    if synonyms:
        yield Entry(synonyms, kind or "finding", expansion=name, rank=USER_RANK, origin=origin)


def _table(path: Path) -> Iterator[Entry]:
    for origin, cells in read_rows(path, ("term",)):
        name, kind = str(cells["term"]).strip(), str(cells.get("kind") or "").strip().lower()
        if not name:
            raise InputError(f"{origin}: the term is empty")
        if kind and kind not in KINDS:
            raise InputError(f"{origin}: unknown kind {kind!r}; choose from {', '.join(sorted(KINDS))}")
        listed = cells.get("synonyms") or cells.get("synonym") or ""
        synonyms = map(str, listed) if isinstance(listed, list) else split_forms(re.sub("[;；\n]", "|", str(listed)))
        yield from _entries(name, list(synonyms), kind, origin)


def _obo(path: Path) -> Iterator[Entry]:
    text = re.sub(r"(?m)^[^\S\n]+", "", read_plain(path))
    stanzas = [stanza for stanza in re.split(r"(?m)^(?=\[)", text) if stanza.startswith("[Term]")]
    if not stanzas:
        raise InputError(f"{path}: no [Term] in this OBO file")
    for stanza in stanzas:
        name = re.search(r"(?m)^name:[^\S\n]*(\S(?:.*?\S)??)(?:\s++!.*|\s++\{(?=.*=).*\})?[^\S\n]*+$", stanza)
        if name and not re.search(r"(?m)^is_obsolete:\s*true", stanza):
            # Related, broad and narrow synonyms are other concepts.
            exact = re.findall(r'(?m)^synonym:\s*"((?:[^"\\]|\\.)+)"\s+EXACT', stanza)
            term, *synonyms = (re.sub(r"\\(.)", r"\1", form) for form in (name[1], *exact))
            yield from _entries(term, synonyms, "", str(path))
