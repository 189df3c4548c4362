"""What follows scoring, for fresh results and saved ones alike: the gate, the files, the printout, the exit status."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence

import msgspec

from clinfid import pool
from clinfid.cli import gating, options, outputs
from clinfid.model.faults import InputError
from clinfid.model.results import Result, Scores
from clinfid.report import NOTICE, records
from clinfid.runs.gate import Gatekeeper
from clinfid.runs.store import Scored

GATE_FAILED, UNDECIDED = 1, 3


def configure(parser: ArgumentParser) -> None:
    options.add_format(parser)
    parser.add_argument("--all", action="store_true", help="show every error of a large corpus, not only the riskiest")
    outputs.configure(parser)
    gating.configure(parser)


def prepare(given: Namespace) -> Gatekeeper | None:
    """Finds every mistake in the arguments that can be found before scoring."""
    if given.quiet and given.format != "text":
        raise InputError(f"--format {given.format} prints patients' words, so it does not go with --quiet")
    outputs.check(given)
    return gating.gatekeeper(given)


def present(
    given: Namespace, keeper: Gatekeeper | None, cases: Iterable[Scored], signature: str, printing: bool = True
) -> int:
    """Goes over `cases` several times."""
    decision = keeper.decide(cases, signature) if keeper else None
    comparison = None
    if given.html or given.by:
        from clinfid.runs.comparison import compare

        comparison = compare(cases, by=given.by)
    outputs.write(given, cases, signature, comparison, decision)
    if printing and not given.quiet:
        extra: records.Record = {}
        if decision:
            from clinfid.report.gate import as_record

            extra["gate"] = as_record(decision)
        if comparison and given.by:
            extra["slices"] = msgspec.to_builtins(comparison.slices)
        results = [scored.result for scored in cases]
        if decision and given.baseline and given.format == "text" and not given.all:
            # Against a baseline the news is the new errors, which the old ones would bury.
            from clinfid.report.terminal import show_profile

            show_profile(options.console(), _systems(results), {result.lang for result in results})
        else:
            write(results, signature, given.format, given.all, extra)
        if given.format == "text" and (decision or given.by):
            print()
    if comparison and given.by and given.format != "json":
        from clinfid.report.comparison import show_slices

        show_slices(options.console(stderr=given.format != "text", wide=True), comparison)
    if decision:
        gating.announce(given, decision)
    if any(scored.result.counts.output.undecided for scored in cases):
        return UNDECIDED
    return GATE_FAILED if decision and not decision.passed else 0


def _systems(results: Sequence[Result]) -> dict[str, Scores]:
    return {name: pool(r for r in results if r.system == name) for name in dict.fromkeys(r.system for r in results)}


def write(results: Sequence[Result], signature: str, form: str, everything: bool, extra: records.Record) -> None:
    if form == "jsonl":
        records.write_json_lines(map(records.case_record, results), sys.stdout)
    elif form == "csv":
        records.write_csv([records.case_row(result) for result in results], sys.stdout)
    elif form == "json":
        summary = records.summary_record(pool(results), _systems(results)) | extra | {"notice": NOTICE}
        cases = [records.case_record(result) for result in results]
        records.write_json(
            {"format": records.FORMAT, "signature": signature, "summary": summary, "cases": cases}, sys.stdout
        )
    else:
        from clinfid.report.terminal import show_results

        show_results(options.console(), results, _systems(results) or {"": pool([])}, signature, everything)
