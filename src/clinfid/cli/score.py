"""clinfid score"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from clinfid import pool
from clinfid.cli import options, scoring
from clinfid.model.results import Result
from clinfid.report import NOTICE, records

UNDECIDED = 3


def configure(parser: ArgumentParser) -> None:
    scoring.configure(parser)
    options.add_format(parser)
    parser.add_argument("--all", action="store_true", help="show every error of a large corpus, not only the riskiest")


def run(given: Namespace) -> int:
    scorer, _, results = scoring.score(given)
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
