"""clinfid gaps"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import replace

from clinfid.cli import options
from clinfid.gap_pipeline import GapFinder
from clinfid.read.cases import read_texts
from clinfid.report import records
from clinfid.report.gaps import gap_record, gap_rows, gap_summary, show_gaps


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", type=Path, metavar="FILE|CASES", help="a record, a folder, or a table with a text column"
    )
    options.add_reading(parser)
    options.add_format(parser)
    parser.add_argument("--section", default="", help="for text under no heading and rows that name none")
    parser.add_argument("--rules", type=Path, metavar="FILE", help="your hospital's required slots and words, TOML")
    parser.add_argument("--all", action="store_true", help="show the tolerated sentences too")


def run(given: Namespace) -> int:
    finder = GapFinder(given.lang, given.terms, given.rules)
    texts = [replace(text, section=text.section or given.section) for text in read_texts(given.path, given.encoding)]
    results = [finder.find(text) for text in options.with_progress(texts, len(texts), "Reading")]
    if given.format == "jsonl":
        records.write_json_lines(map(gap_record, results), sys.stdout)
    elif given.format == "json":
        head = {"format": records.FORMAT, "signature": "", "summary": gap_summary(results)}
        records.write_json(head | {"cases": list(map(gap_record, results))}, sys.stdout)
    elif given.format == "csv":
        records.write_csv([row for result in results for row in gap_rows(result)], sys.stdout)
    else:
        show_gaps(options.console(), results, "", given.all)
    return 0
