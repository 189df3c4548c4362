"""The arguments that say how to score, and the scoring itself."""

from argparse import ArgumentParser, Namespace

from clinfid.cli import inputs, options
from clinfid.model.results import Case, Result
from clinfid.pipeline import Scorer


def configure(parser: ArgumentParser) -> None:
    inputs.configure(parser)
    options.add_reading(parser)
    parser.add_argument("--protocol", default="transcription", help="transcription (default) or summary")


def score(given: Namespace) -> tuple[Scorer, list[Case], list[Result]]:
    scorer = Scorer(given.protocol, given.lang, given.terms)
    cases = inputs.read_cases(given)
    return scorer, cases, list(options.with_progress(map(scorer.score, cases), len(cases), "Scoring"))
