"""A library of sentences that were judged wrongly: a labelled table that grows, and is rerun like any other."""

import io
from collections.abc import Sequence
from pathlib import Path

from clinfid.model.faults import InputError
from clinfid.model.gaps import SLOTS
from clinfid.read.atomic import check_target, write_text
from clinfid.read.cases import Text, read_texts
from clinfid.read.files import read_plain
from clinfid.report.records import Record, write_json_lines
from clinfid.specify import digest
from clinfid.study.gap_labels import Judgement, Labelled


def case_record(case: Labelled) -> Record:
    text = case.text
    place = {"id": text.id, "lang": text.lang, "section": text.section, "context": text.context, "text": text.text}
    return place | judgement_record(case.truth)


def judgement_record(judgement: Judgement) -> Record:
    return {"label": judgement.label, "missing": [slot for slot in SLOTS if slot in judgement.missing]}


def check_library(path: Path, inputs: Sequence[Path | None]) -> None:
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"{path}: a library of hard cases is a .jsonl file")
    check_target(path, inputs)


def _name(text: Text) -> str:
    """By content, since the ids of different tables clash."""
    return f"hard-{digest([text.section, text.context, text.text], 12)}"


def add_cases(path: Path, cases: Sequence[Labelled], inputs: Sequence[Path | None]) -> int:
    """Keeps every line that is there. Returns how many sentences were new."""
    held = read_plain(path).strip() if path.exists() and path.stat().st_size else ""
    known = set(map(_name, read_texts(path))) if held else set()
    new = {_name(case.text): case for case in cases if _name(case.text) not in known}
    lines = io.StringIO()
    write_json_lines((case_record(case) | {"id": name} for name, case in new.items()), lines)
    if new:
        write_text(path, (f"{held}\n" if held else "") + lines.getvalue(), inputs)
    return len(new)
