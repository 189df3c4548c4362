"""clinfid score"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from clinfid import pool
from clinfid.cli import options
from clinfid.model.faults import InputError
from clinfid.model.results import Case, Result
from clinfid.pipeline import Scorer
from clinfid.read.cases import read_paths, read_table
from clinfid.report import NOTICE, records


def add_cases(parser: ArgumentParser) -> None:
    parser.add_argument("reference", type=Path, metavar="REFERENCE|CASES", help="a text, a folder of texts, or a table")
    parser.add_argument("output", type=Path, nargs="?", metavar="OUTPUT", help="a text, or a folder paired by name")
    parser.add_argument("--transcript", type=Path, metavar="PATH", help="the recogniser's text, before post-processing")
    parser.add_argument("--validated", type=Path, metavar="PATH", help="the text as the physician signed it")
    parser.add_argument("--protocol", default="transcription", help="transcription (default) or summary")
    options.add_reading(parser)


def read_cases(given: Namespace) -> list[Case]:
    paths = {
        stage: path for stage in ("reference", "output", "transcript", "validated") if (path := getattr(given, stage))
    }
    if given.output is None and len(paths) > 1:
        raise InputError("with a table, give the transcript and the validated text as columns")
    return list(read_paths(paths, given.encoding) if given.output else read_table(given.reference, given.encoding))


def configure(parser: ArgumentParser) -> None:
    add_cases(parser)
    options.add_format(parser)
    parser.add_argument("--all", action="store_true", help="show every error of a large corpus, not only the riskiest")


def run(given: Namespace) -> int:
    scorer = Scorer(given.protocol, given.lang, given.terms)
    cases = read_cases(given)
    results = list(options.with_progress(map(scorer.score, cases), len(cases), "Scoring"))
    write(results, scorer.signature, given.format, given.all)
    return 0


def write(results: Sequence[Result], signature: str, form: str, everything: bool) -> None:
    systems = {name: pool(r for r in results if r.system == name) for name in dict.fromkeys(r.system for r in results)}
    if form == "jsonl":
        records.write_json_lines(map(records.case_record, results), sys.stdout)
    elif form == "csv":
        records.write_csv([records.case_row(result) for result in results], sys.stdout)
    elif form == "json":
        summary = records.summary_record(pool(results), systems) | {"notice": NOTICE}
        cases = [records.case_record(result) for result in results]
        records.write_json(
            {"format": records.FORMAT, "signature": signature, "summary": summary, "cases": cases}, sys.stdout
        )
    else:
        from clinfid.report.terminal import show_results

        show_results(options.console(), results, systems or {"": pool([])}, signature, everything)
