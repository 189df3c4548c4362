"""clinfid units"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from clinfid.cli import inputs, options
from clinfid.model.faults import located
from clinfid.pipeline import Scorer
from clinfid.read.cases import Text, read_texts
from clinfid.report import records


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE|CASES", help="a text, a folder, or a table with a text column")
    options.add_reading(parser)
    inputs.add_choices(parser)
    options.add_format(parser)


def _record(text: Text, scorer: Scorer) -> records.Record:
    with located(text.origin):
        reading = scorer.read(text.text, text.lang, text.context)
    units = [records.unit_record(unit, reading) for unit in reading.counted]
    return {
        "id": text.id,
        "lang": reading.lang,
        "units": [u | {"section": u["section"] or text.section or None} for u in units],
    }


def run(given: Namespace) -> int:
    scorer = Scorer(lang=given.lang, terms=given.terms)
    texts = list(read_texts(given.path, given.encoding, inputs.choices(given)))
    found = [_record(text, scorer) for text in options.with_progress(texts, len(texts), "Reading")]
    if given.format == "jsonl":
        records.write_json_lines(found, sys.stdout)
    elif given.format == "json":
        records.write_json({"format": records.FORMAT, "signature": scorer.signature, "cases": found}, sys.stdout)
    elif given.format == "csv":
        records.write_csv([{"id": case["id"]} | unit for case in found for unit in case["units"]], sys.stdout)
    else:
        from clinfid.report.terminal import show_units

        for case in found:
            show_units(options.console(), case["id"], case["units"])
    return 0
