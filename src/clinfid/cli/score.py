"""clinfid score"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from clinfid import pool
from clinfid.cli import options, scoring
from clinfid.model.results import Result
from clinfid.read.atomic import check_target
from clinfid.report import NOTICE, records
from clinfid.runs.store import Header, Scored, save_run

UNDECIDED = 3


def configure(parser: ArgumentParser) -> None:
    scoring.configure(parser)
    options.add_format(parser)
    parser.add_argument("--all", action="store_true", help="show every error of a large corpus, not only the riskiest")
    parser.add_argument("--save", type=Path, metavar="RUN", help="keep the run, with its texts, for other commands")


def run(given: Namespace) -> int:
    if given.save:
        check_target(given.save, [given.reference, given.output, given.transcript, given.validated, *given.terms])
    scorer, cases, results = scoring.score(given)
    if given.save:
        save_run(given.save, Header.of(scorer.signature, scorer.protocol), map(Scored, cases, results))
    write(results, scorer.signature, given.format, given.all)
    return UNDECIDED if any(result.counts.output.undecided for result in results) else 0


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
