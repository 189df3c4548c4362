"""clinfid study gaps"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from clinfid.assess import UndecidedError
from clinfid.cli import gaps, options
from clinfid.cli.presenting import GATE_FAILED, UNDECIDED
from clinfid.model.faults import InputError, located
from clinfid.model.gaps import Label
from clinfid.read.columns import column_name
from clinfid.report import records
from clinfid.study import hard_cases, need_statistics
from clinfid.study.gap_labels import Judgement, Labelled, label_in, read_labelled, read_predictions

USUAL_SLICES = ("lang", "hospital", "department", "style")


def _rates(written: str) -> list[float]:
    try:
        rates = [float(rate) for rate in written.split(",")]
    except ValueError:
        rates = []
    if not rates or not all(0 <= rate <= 1 for rate in rates):
        raise ArgumentTypeError("write chances from 0 to 1, such as 0.01,0.05")
    return rates


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="LABELLED", help="a table, or a folder of them, with text and label")
    parser.add_argument(
        "--predictions", type=Path, metavar="TABLE", help="another detector's: id, label, missing, score"
    )
    parser.add_argument("--raters", default="", metavar="A,B", help="columns with each person's labels")
    parser.add_argument("--by", action="append", metavar="COLUMN", help=f"(default: {', '.join(USUAL_SLICES)})")
    parser.add_argument("--ablate", action="store_true", help="measure again without each component")
    parser.add_argument(
        "--noise", type=_rates, nargs="?", const="0.01,0.02,0.05,0.1", metavar="RATES", help="of injected OCR faults"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the noise")
    parser.add_argument("--misses", action="store_true", help="list the sentences that were judged wrongly")
    parser.add_argument("--keep-misses", type=Path, metavar="LIBRARY", help="add them to a .jsonl file of hard cases")
    parser.add_argument("--max-misses", type=int, metavar="N", help="exit 1 on more than N of them")
    options.add_format(parser, ("text", "json"))
    gaps.add_detector(parser)


def _people(cases: Sequence[Labelled], raters: str) -> dict[str, list[Label]]:
    people: dict[str, list[Label]] = {name: [] for name in map(column_name, raters.split(",")) if name} or {"label": []}
    for case in cases:
        with located(case.text.origin):
            for name, labels in people.items():
                labels.append(label_in(case.text.columns, name))
    return people


def _study(given: Namespace, cases: list[Labelled]) -> tuple[records.Record, list[Judgement]]:
    from clinfid.study import gap_figures, gap_trials

    people = _people(cases, given.raters)
    finder = None if given.predictions else gaps.finder(given)
    found = gap_trials.predict(finder, cases) if finder else read_predictions(given.predictions, cases, given.encoding)
    truth = [case.truth for case in cases]
    varied = [column for column in USUAL_SLICES if len({gap_trials.cell(case, column) for case in cases}) > 1]
    study = {
        "format": records.FORMAT,
        "signature": finder.signature if finder else f"predictions:{given.predictions.name}",
        **gap_figures.figures(truth, found),
        "confusion": gap_figures.confusion(truth, found),
        "agreement": gap_figures.agreement(people, [judgement.label for judgement in found]),
        "by": {column: gap_trials.slices(cases, found, column) for column in map(column_name, given.by or varied)},
    }
    if given.ablate:
        study["ablations"] = gap_trials.ablations(partial(gaps.finder, given), cases)
    if finder and given.noise:
        study["noise"] = gap_trials.under_noise(finder, cases, given.noise, given.seed)
    return study, found


def run(given: Namespace) -> int:
    need_statistics()
    if given.predictions and (given.ablate or given.noise or given.model or given.rules or given.llm_url):
        raise InputError("--predictions were made elsewhere; ablations, noise and a detector's options do not apply")
    if given.ablate and given.llm_url:
        raise InputError("--ablate removes components of the rules; it does not apply to an LLM")
    sources = [*gaps.sources(given), given.predictions]
    if given.keep_misses:
        hard_cases.check_library(given.keep_misses, sources)
    cases = read_labelled(gaps.texts(given), given.path)
    try:
        study, found = _study(given, cases)
    except UndecidedError as fault:
        print(f"clinfid: {fault}", file=sys.stderr)
        return UNDECIDED
    missed = [(case, said) for case, said in zip(cases, found, strict=True) if not case.truth.matches(said)]
    study["missed"] = len(missed)
    if given.misses:
        study["misses"] = [hard_cases.case_record(c) | {"found": hard_cases.judgement_record(j)} for c, j in missed]
    if given.keep_misses:
        added = hard_cases.add_cases(given.keep_misses, [case for case, _ in missed], sources)
        print(f"Added {added} hard cases to {given.keep_misses}", file=sys.stderr)
    if given.format == "json":
        records.write_json(study, sys.stdout)
    else:
        from clinfid.report.gap_study import show_study

        show_study(options.console(), study)
    return GATE_FAILED if given.max_misses is not None and len(missed) > given.max_misses else 0
