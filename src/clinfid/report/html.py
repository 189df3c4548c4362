"""The report for clinicians: one file that loads nothing else.

The page holds its data as JSON, and its script builds it from text nodes, so no text of a user's is ever markup.
"""

import base64
import hashlib
import heapq
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from clinfid.metrics.intervals import ALPHA, ENOUGH_GROUPS, FEWEST_GROUPS
from clinfid.model.criticality import ERROR_TYPES
from clinfid.model.gaps import GAP_LABELS, LABELS, GapResult, GapSentence
from clinfid.model.measures import MEASURES
from clinfid.model.results import Error
from clinfid.model.terms import Span
from clinfid.model.verdicts import Ambiguity
from clinfid.read.atomic import write_text
from clinfid.report import NOTICE
from clinfid.report.records import Record
from clinfid.runs.comparison import Comparison
from clinfid.runs.gate import Decision, Finding
from clinfid.runs.pairing import error_id
from clinfid.runs.profile import NO_VALUE, slice_of
from clinfid.runs.spool import Mapped
from clinfid.runs.store import Key, Scored

_Listed = TypeVar("_Listed", Scored, GapResult)
ASSETS = Path(__file__).with_name("page")
LANGUAGES = ("en", "ro", "zh")
MAX_CASES = 5000
"""The page lists so many of the riskiest cases, and says so. Its figures cover all."""
MAX_BYTES = 50_000_000
"""Or fewer, where they are long: as many as take up so much in a saved run."""
_TEXTS = ("context", "reference", "transcript", "output", "validated")


def _asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def page(data: Record, scripts: Sequence[str], labels: str | None, languages: Counter[str]) -> str:
    usual = next((code for code, _ in languages.most_common(1) if code in LANGUAGES), "en")
    wording = {code: tomllib.loads(_asset(f"{code}.toml")) for code in LANGUAGES}
    data = data | {"language": labels or usual, "labels": wording}
    script = "\n".join(_asset(f"{name}.js") for name in ("base", "browser", *scripts))
    style = _asset("report.css")
    return _asset("report.html").format(
        language=data["language"],
        policy=f"default-src 'none'; base-uri 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}",
        style=style,
        notice=NOTICE,
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
        script=script,
    )


def _place(span: Span | None) -> tuple[int, int] | None:
    return (span.start, span.end) if span else None


def _error(scored: Scored, error: Error, gated: dict[tuple[Key, str], Finding]) -> Record:
    name = error_id(scored, error)
    finding = gated.get((scored.key, name))
    record = {
        "id": name,
        **{field: getattr(error, field) for field in ("type", "critical", "needs_review", "rule", "message")},
        **{field: getattr(error, field) for field in ("stage", "seconds", "speaker")},
        "reference": _place(error.reference),
        "output": _place(error.output),
        "words": {
            "reference": [_place(change.reference) for change in error.changes if change.reference],
            "output": [_place(change.output) for change in error.changes if change.output],
        },
        "blocks": finding and not finding.waiver,
        "waiver": finding and finding.waiver and finding.waiver.reason,
    }
    return {field: value for field, value in record.items() if value}


def _doubt(doubt: Ambiguity, kind: str) -> Record:
    places = {"reference": _place(doubt.reference), "output": _place(doubt.output)}
    return {"doubt": kind, "message": doubt.message, **places}


def _case(scored: Scored, by: str | None, texts: dict[str, int], gated: dict[tuple[Key, str], Finding]) -> Record:
    result = scored.result
    given = {name: text for name in _TEXTS if (text := getattr(scored.case, name)) is not None}
    return {
        **{field: getattr(result, field) for field in ("id", "system", "lang", "risk", "wer", "cif_harmonic")},
        "slice": by and (slice_of(result, by) or NO_VALUE),
        # Systems share their references, which are most of the file.
        "texts": {name: texts.setdefault(text, len(texts)) for name, text in given.items()},
        "findings": [
            *(_error(scored, error, gated) for error in (*result.errors, *result.repaired)),
            *(_doubt(doubt, "undecided") for doubt in result.undecided),
            *(_doubt(doubt, "ambiguous") for doubt in result.ambiguities),
        ],
        "requirements": [(outcome.text, outcome.critical, outcome.satisfied) for outcome in result.requirements],
    }


def _most_urgent(items: Iterable[_Listed], urgency: Callable[[_Listed], Any]) -> list[_Listed]:
    """As many as the page takes, in order. The first pass only ranks them, so that no others are ever held."""
    ranked = ((urgency(item), -at, len(msgspec.json.encode(item))) for at, item in enumerate(items))
    ranks: dict[int, int] = {}
    room = MAX_BYTES
    for _, at, size in heapq.nlargest(MAX_CASES, ranked):
        if (room := room - size) < 0 and ranks:
            break
        ranks[-at] = len(ranks)
    chosen = {ranks[at]: item for at, item in enumerate(items) if at in ranks}
    return [chosen[rank] for rank in sorted(chosen)]


def write_report(
    path: Path,
    cases: Iterable[Scored],
    comparison: Comparison,
    signature: str,
    decision: Decision | None = None,
    labels: str | None = None,
) -> None:
    blocking = {(finding.system, finding.case) for finding in decision.findings} if decision else set()

    def urgency(scored: Scored) -> tuple[bool, bool, float, int, int]:
        # Risk saturates in long cases, where the count of critical errors still tells them apart.
        critical = [error for error in scored.result.errors if error.critical]
        firm = sum(not error.needs_review for error in critical)
        unjudged = bool(scored.result.counts.output.undecided)
        return scored.key in blocking, unjudged, round(min(scored.result.risk, 0.99), 2), len(critical), firm

    # A fresh case knows its file and row, and a saved one does not; their pages must be the same.
    chosen = _most_urgent(Mapped(Scored.saved, cases), urgency)
    keys = {scored.key for scored in chosen}
    findings = chain(decision.findings, decision.waived) if decision else ()
    gated = {(key, finding.id): finding for finding in findings if (key := (finding.system, finding.case)) in keys}
    texts: dict[str, int] = {}
    listed = [_case(scored, comparison.by, texts, gated) for scored in chosen]
    data = {
        "signature": signature,
        "comparison": comparison,
        "measures": {name: MEASURES[name] for name in comparison.measures},
        "types": ERROR_TYPES,
        "limits": {"alpha": ALPHA, "fewest": FEWEST_GROUPS, "enough": ENOUGH_GROUPS},
        "gate": decision and {"passed": decision.passed, "checks": decision.checks, "notes": decision.notes},
        "cases": listed,
        "texts": list(texts),
    }
    scripts = ("charts", "profile", "cases", "fidelity")
    write_text(path, page(data, scripts, labels, Counter(case["lang"] for case in listed)))


def write_gap_report(path: Path, results: Iterable[GapResult], signature: str = "", labels: str | None = None) -> None:
    def sentences() -> Iterable[GapSentence]:
        return (sentence for result in results for sentence in result.sentences)

    listed = _most_urgent(results, lambda result: (bool(result.flagged), result.score))
    languages = Counter(result.lang for result in results)
    data = {
        "signature": signature,
        "total": languages.total(),
        "with_gap": sum(bool(result.flagged) for result in results),
        "undecided": sum(bool(result.undecided) for result in results),
        "by_label": dict.fromkeys(LABELS, 0) | Counter(sentence.label for sentence in sentences()),
        "by_slot": dict(Counter(slot for one in sentences() if one.is_gap for slot in one.missing).most_common()),
        "gap_labels": [label for label in LABELS if label in GAP_LABELS],
        "records": [msgspec.structs.replace(result, columns={}) for result in listed],
    }
    write_text(path, page(data, ("charts", "gaps"), labels, languages))
