"""The arguments that say how to score, and the scoring itself."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from clinfid.assess import load_assessor
from clinfid.cli import inputs, options
from clinfid.model.faults import InputError, located
from clinfid.model.results import Case, Result
from clinfid.pipeline import Scorer
from clinfid.read.atomic import check_target
from clinfid.read.halves import read_outputs
from clinfid.read.tables import is_table
from clinfid.specify.protocol import DEFAULT, shipped

SHOWN_DOUBTS = 10
LLM_OPTIONS = {
    "url": "the endpoint, such as http://127.0.0.1:8080/v1; a key is read from CLINFID_LLM_KEY",
    "model": "the model's name at the endpoint",
    "mode": "review (default): judge what the rules leave open; all: extract the units and judge everything",
    "cache": "a folder to keep replies in, so that a run can resume; they hold patient text",
    "context": "the model's context, in tokens (default: 8192)",
    "concurrency": "requests at once (default: 4)",
    "timeout": "seconds to wait for a reply (default: 120)",
    "retries": "of a request that failed (default: 3)",
}


def add_protocol(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--protocol", metavar="NAME|FILE", help=f"{', '.join(shipped())} or a file (default: {DEFAULT})"
    )


def configure(parser: ArgumentParser) -> None:
    inputs.configure(parser)
    options.add_reading(parser)
    add_protocol(parser)
    parser.add_argument("--spec", type=Path, help="a written specification, YAML or a sheet; then OUTPUT alone will do")
    group = parser.add_argument_group("assessor")
    group.add_argument("--assessor", default="rules", metavar="NAME", help="rules (default), llm, or an installed one")
    group.add_argument("--assessor-option", action="append", default=[], metavar="NAME=VALUE", help="may be repeated")
    for name, purpose in LLM_OPTIONS.items():
        group.add_argument(f"--llm-{name}", metavar=name.upper(), help=purpose)


def _assessor_options(given: Namespace) -> dict[str, str]:
    chosen = {name: value for name in LLM_OPTIONS if (value := getattr(given, f"llm_{name}")) is not None}
    if chosen and given.assessor != "llm":
        raise InputError(f"--llm-{next(iter(chosen))} needs --assessor llm")
    for option in given.assessor_option:
        name, equals, value = option.partition("=")
        if not equals:
            raise InputError("write --assessor-option as NAME=VALUE")
        chosen[name] = value
    return chosen


def _specified_cases(given: Namespace, scorer: Scorer) -> list[Case]:
    if given.output:
        cases = inputs.read_cases(given)
    else:
        stages = {stage: path for stage in ("transcript", "validated") if (path := getattr(given, stage))}
        cases = list(read_outputs(given.reference, stages, given.encoding, inputs.choices(given)))
    if len(scorer.written) == 1 and len(cases) == 1 and given.reference.is_file() and not is_table(given.reference):
        # One specification and one file: their names need not agree.
        cases = [replace(cases[0], id=next(iter(scorer.written)) or cases[0].id)]
    for at, case in enumerate(cases):
        with located(case.origin):
            cases[at] = scorer.with_source(case)
    if unscored := sorted(scorer.written.keys() - {"", *(case.id for case in cases)}):
        raise InputError(f"{scorer.written[unscored[0]].origin}: no output has the id {unscored[0]!r}")
    return cases


def show_doubts(doubts: Collection[str], limit: int | None = SHOWN_DOUBTS) -> None:
    for doubt in list(doubts)[:limit]:
        print("clinfid: warning:", "".join(c if c.isprintable() else " " for c in doubt), file=sys.stderr)
    if limit and len(doubts) > limit:
        print(f"clinfid: and {len(doubts) - limit} more; `clinfid spec --check SPEC` lists all", file=sys.stderr)


def score(given: Namespace) -> tuple[Scorer, list[Case], list[Result]]:
    for target in filter(None, (getattr(given, name, None) for name in ("save", "html"))):
        check_target(target, [given.spec, given.protocol and Path(given.protocol)])
    assessor = load_assessor(given.assessor, _assessor_options(given))
    scorer = Scorer(given.protocol, given.lang, given.terms, given.spec, assessor, given.encoding)
    cases = _specified_cases(given, scorer) if given.spec else inputs.read_cases(given)
    results = list(options.with_progress(scorer.score_all(cases), len(cases), "Scoring"))
    show_doubts(scorer.doubts)
    if usage := assessor.usage():
        print(f"clinfid: {', '.join(f'{name}: {number:,}' for name, number in usage.items())}", file=sys.stderr)
    return scorer, cases, results
