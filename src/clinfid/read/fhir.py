"""FHIR DocumentReference and DiagnosticReport in JSON, alone or in a Bundle. No URL is ever fetched."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from clinfid.model.faults import InputError, located
from clinfid.read.attachments import KINDS, attachment_text, from_base64, kind_of
from clinfid.read.documents import Document, written
from clinfid.read.limits import parsing
from clinfid.read.markup import html_text

Resource = dict[str, Any]
REPORTS = ("DocumentReference", "DiagnosticReport")


def is_fhir(value: Any) -> bool:
    return isinstance(value, dict) and "resourceType" in value


def fhir_documents(values: Iterable[Resource], encoding: str | None) -> list[Document]:
    with parsing("FHIR"):
        entries = [entry for value in values for entry in _entries(value, "")]
        known = {key: r for url, r in entries for key in (url, f"{r['resourceType']}/{r.get('id')}") if key}
        documents = []
        for number, report in enumerate((r for _, r in entries if r["resourceType"] in REPORTS), 1):
            name = str(report.get("id") or number)
            place = f"{report['resourceType']}/{name}"
            with located(place):
                documents.append(replace(written(_text(report, known, encoding)), name=name, place=place))
    if not documents:
        raise InputError(f"this FHIR file holds no {' or '.join(REPORTS)}")
    return documents


def _entries(resource: Resource, url: str) -> Iterator[tuple[str, Resource]]:
    yield url, resource
    for entry in resource.get("entry", []) if resource["resourceType"] == "Bundle" else []:
        if "resource" in entry:
            yield from _entries(entry["resource"], entry.get("fullUrl", ""))


def _find(reference: str, report: Resource, known: dict[str, Resource]) -> Resource | None:
    contained = {f"#{resource.get('id')}": resource for resource in report.get("contained", [])}
    return contained.get(reference) or known.get(reference) or known.get("/".join(reference.split("/")[-2:]))


def _text(report: Resource, known: dict[str, Resource], encoding: str | None) -> str:
    listed = [content["attachment"] for content in report.get("content", [])] + report.get("presentedForm", [])
    attachments = [a if "data" in a else a | (_find(a.get("url", ""), report, known) or {}) for a in listed]
    # Attachments of different types are forms of one document; those of one type are its parts.
    for kind in KINDS:
        parts = [part for part in attachments if kind_of(part.get("contentType", "")) == kind]
        if parts and all("data" in part for part in parts):
            return "\n".join(attachment_text(from_base64(p["data"]), p.get("contentType", ""), encoding) for p in parts)
    if attachments or report["resourceType"] == "DocumentReference":
        raise InputError("it has no attachment of text, HTML, DOCX, RTF or PDF with its data; a URL is not fetched")
    narrative = report.get("text", {})
    lines = [html_text(narrative["div"])] if "div" in narrative and narrative.get("status") != "empty" else []
    # A narrative that a server generated shows the results already.
    if not lines:
        lines += _observations(report.get("result", []), report, known)
    for conclusion in [report.get("conclusion", ""), *map(_concept, report.get("conclusionCode", []))]:
        if " ".join(conclusion.lower().split()) not in " ".join(" ".join(lines).lower().split()):
            lines.append(conclusion)
    if not any(lines):
        raise InputError("it has no presentedForm, narrative, result or conclusion")
    return "\n".join(lines)


def _observations(links: list[Resource], report: Resource, known: dict[str, Resource]) -> Iterator[str]:
    for link in links:
        if (observation := _find(link.get("reference", ""), report, known)) is None:
            raise InputError(f"its result {link.get('reference', '')} is not in the file; export them as one Bundle")
        for part in (observation, *observation.get("component", [])):
            values = [_value(key, value) for key, value in part.items() if key.startswith("value")]
            if values := values or list(map(_concept, part.get("interpretation", []))):
                yield ": ".join(filter(None, [_concept(part.get("code", {})), *values]))
        yield from (note["text"] for note in observation.get("note", []))
        yield from _observations(observation.get("hasMember", []), report, known)


def _concept(concept: Resource) -> str:
    names = (coding.get(key) for key in ("display", "code") for coding in concept.get("coding", []))
    return str(concept.get("text") or next(filter(None, names), ""))


def _quantity(amount: Resource) -> str:
    return (
        f"{amount.get('comparator', '')}{amount.get('value', '')} {amount.get('unit', amount.get('code', ''))}".strip()
    )


def _value(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return "(+)" if value else "(-)"
    if not isinstance(value, dict):
        return str(value)
    if key == "valueRange":
        return "-".join(_quantity(value[end]) for end in ("low", "high") if end in value)
    if key == "valueRatio":
        return f"{_quantity(value['numerator'])}:{_quantity(value['denominator'])}"
    if key not in ("valueQuantity", "valueCodeableConcept"):
        raise InputError(f"a result given as {key} cannot be read as text")
    return _quantity(value) if key == "valueQuantity" else _concept(value)
